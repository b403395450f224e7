//go:build kubelet

package main

import (
	"context"
	"log"
	"path/filepath"
	"time"

	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"nodectl/tests/peers/kubelet/internal/peer"
)

func (p *plugin) options() *api.DevicePluginOptions {
	return &api.DevicePluginOptions{PreStartRequired: p.preStart, GetPreferredAllocationAvailable: p.preferred}
}

func (p *plugin) GetDevicePluginOptions(context.Context, *api.Empty) (*api.DevicePluginOptions, error) {
	return p.options(), nil
}

func (p *plugin) register(ctx context.Context) error {
	kubelet, err := peer.Dial(api.KubeletSocket)
	if err != nil {
		return err
	}
	defer kubelet.Close()
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	_, err = api.NewRegistrationClient(kubelet).Register(ctx, &api.RegisterRequest{
		Version:      api.Version,
		Endpoint:     filepath.Base(p.socket()),
		ResourceName: p.resource,
		Options:      p.options(),
	})
	return err
}

// registryEntry answers a kubelet that has found the socket in plugins_registry.
type registryEntry struct {
	registration.UnimplementedRegistrationServer
	plugin *plugin
}

func (e registryEntry) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{
		Type:              registration.DevicePlugin,
		Name:              e.plugin.resource,
		Endpoint:          e.plugin.socket(),
		SupportedVersions: []string{api.Version},
	}, nil
}

func (registryEntry) NotifyRegistrationStatus(_ context.Context, status *registration.RegistrationStatus) (*registration.RegistrationStatusResponse, error) {
	if !status.PluginRegistered {
		log.Printf("cannot register: %s", status.Error)
	}
	return &registration.RegistrationStatusResponse{}, nil
}
