//go:build kubelet

// device-plugin offers the kubelet the devices in DIR/devices, whose lines are ID HEALTH [NUMA_NODE].
package main

import (
	"context"
	"flag"
	"log"
	"os/signal"
	"path"
	"path/filepath"
	"syscall"

	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"

	"nodectl/tests/peers/kubelet/internal/peer"
)

type plugin struct {
	api.UnimplementedDevicePluginServer
	dir                                peer.Dir
	resource, name                     string
	preStart, preferred, cdi, registry bool
}

func main() {
	var p plugin
	dir := flag.String("dir", ".", "the directory of the devices, the faults and the journal")
	flag.StringVar(&p.resource, "resource", "example.test/widget", "the resource to offer")
	flag.BoolVar(&p.preStart, "pre-start", false, "ask for a call before each container starts")
	flag.BoolVar(&p.preferred, "preferred", false, "prefer the greatest IDs")
	flag.BoolVar(&p.cdi, "cdi", false, "also allocate CDI devices")
	flag.BoolVar(&p.registry, "registry", false, "wait in plugins_registry, in place of calling kubelet.sock")
	flag.Parse()
	absolute, err := filepath.Abs(*dir) // The runtime mounts a file from it.
	if err != nil {
		log.Fatal(err)
	}
	p.dir, p.name = peer.Dir(absolute), path.Base(p.resource)

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	for ctx.Err() == nil {
		if err := p.serveUntilForgotten(ctx); err != nil {
			log.Fatal(err)
		}
	}
}
