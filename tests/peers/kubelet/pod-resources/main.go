//go:build kubelet

// pod-resources prints an answer of the kubelet's pod resources API as JSON.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	api "k8s.io/kubelet/pkg/apis/podresources/v1"

	"nodectl/tests/peers/kubelet/internal/peer"
)

func main() {
	log.SetFlags(0)
	response, err := ask(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	encoded, err := protojson.Marshal(response)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(encoded))
}

func ask(args []string) (proto.Message, error) {
	connection, err := peer.Dial("/var/lib/kubelet/pod-resources/kubelet.sock")
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	kubelet := api.NewPodResourcesListerClient(connection)
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	switch {
	case len(args) == 1 && args[0] == "list":
		return kubelet.List(ctx, &api.ListPodResourcesRequest{})
	case len(args) == 1 && args[0] == "allocatable":
		return kubelet.GetAllocatableResources(ctx, &api.AllocatableResourcesRequest{})
	case len(args) == 3 && args[0] == "get":
		return kubelet.Get(ctx, &api.GetPodResourcesRequest{PodNamespace: args[1], PodName: args[2]})
	}
	return nil, errors.New("usage: pod-resources list | allocatable | get NAMESPACE NAME")
}
