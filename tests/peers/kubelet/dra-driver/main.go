//go:build kubelet

// dra-driver publishes a node's devices, and prepares the claims on them for the kubelet.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	resource "k8s.io/api/resource/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/dynamic-resource-allocation/kubeletplugin"
	"k8s.io/dynamic-resource-allocation/resourceslice"
	health "k8s.io/kubelet/pkg/apis/dra-health/v1alpha1"

	"nodectl/tests/peers/kubelet/internal/peer"
)

type driver struct {
	health.UnimplementedDRAResourceHealthServer
	dir                             peer.Dir
	name, node, kubeconfig, devices string
	v1beta1Only                     bool
}

func main() {
	var d driver
	flag.StringVar((*string)(&d.dir), "dir", ".", "the directory of the devices' health, the faults and the journal")
	flag.StringVar(&d.kubeconfig, "kubeconfig", "", "the way to the API server")
	flag.StringVar(&d.node, "node", "", "the name of the node, and of its pool")
	flag.StringVar(&d.name, "driver", "dra.example.test", "the driver's name")
	flag.StringVar(&d.devices, "devices", "a,b,c", "the devices to publish")
	flag.BoolVar(&d.v1beta1Only, "v1beta1-only", false, "do not serve v1 of the gRPC API")
	flag.Parse()
	if d.kubeconfig == "" || d.node == "" {
		log.Fatal("-kubeconfig and -node are required")
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	if err := d.run(ctx); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

func (d *driver) run(ctx context.Context) error {
	config, err := clientcmd.BuildConfigFromFlags("", d.kubeconfig)
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(kubeletplugin.KubeletPluginsDir, d.name), 0o750); err != nil {
		return err
	}
	helper, err := kubeletplugin.Start(ctx, d,
		kubeletplugin.DriverName(d.name),
		kubeletplugin.NodeName(d.node),
		kubeletplugin.KubeClient(client),
		kubeletplugin.NodeV1(!d.v1beta1Only),
		kubeletplugin.GRPCInterceptor(d.dir.Intercept))
	if err != nil {
		return err
	}
	defer helper.Stop()
	if err := helper.PublishResources(ctx, d.resources()); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (d *driver) resources() resourceslice.DriverResources {
	var slice resourceslice.Slice
	for name := range strings.SplitSeq(d.devices, ",") {
		slice.Devices = append(slice.Devices, resource.Device{Name: name})
	}
	pool := resourceslice.Pool{Slices: []resourceslice.Slice{slice}}
	return resourceslice.DriverResources{Pools: map[string]resourceslice.Pool{d.node: pool}}
}

func (*driver) HandleError(_ context.Context, err error, message string) {
	log.Printf("%s: %v", message, err)
	if !errors.Is(err, kubeletplugin.ErrRecoverable) {
		os.Exit(1)
	}
}
