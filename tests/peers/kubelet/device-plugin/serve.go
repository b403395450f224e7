//go:build kubelet

package main

import (
	"context"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"nodectl/tests/peers/kubelet/internal/peer"
)

func (p *plugin) socket() string {
	if p.registry {
		return "/var/lib/kubelet/plugins_registry/" + p.name + ".sock"
	}
	return api.DevicePluginPath + p.name + ".sock"
}

// serveUntilForgotten returns when the sockets show that a kubelet has started, which knows nothing of the plugin.
func (p *plugin) serveUntilForgotten(ctx context.Context) error {
	kubelet, _ := os.Stat(api.KubeletSocket)
	listener, err := listen(p.socket())
	if err != nil {
		return err
	}
	defer listener.Close()
	server := grpc.NewServer(grpc.UnaryInterceptor(p.dir.Intercept))
	defer server.Stop()
	api.RegisterDevicePluginServer(server, p)
	if p.registry {
		registration.RegisterRegistrationServer(server, registryEntry{plugin: p})
	}
	go server.Serve(listener)

	mustRegister := !p.registry
	for {
		pause := peer.PollInterval
		if mustRegister {
			if err := p.register(ctx); err != nil {
				log.Printf("cannot register: %v", err)
				pause = time.Second
			} else {
				mustRegister = false
			}
		}
		if !peer.Sleep(ctx, pause) || isGone(p.socket()) || !p.registry && isMadeAnew(api.KubeletSocket, kubelet) {
			return nil
		}
	}
}

func listen(socket string) (net.Listener, error) {
	if err := os.MkdirAll(filepath.Dir(socket), 0o755); err != nil {
		return nil, err
	}
	os.Remove(socket) // A crash leaves it behind.
	return net.Listen("unix", socket)
}

func isGone(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// This goes by the time, since a new file often gets the inode of the one that it replaces.
func isMadeAnew(path string, before os.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && (before == nil || !now.ModTime().Equal(before.ModTime()))
}
