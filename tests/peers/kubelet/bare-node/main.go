//go:build kubelet

// bare-node founds or joins a cluster and starts its pods, and does nothing else: no checks of the host, no events, no
// probes and no clean-up. The benchmark times it to find what that work costs with no nodectl in it.
package main

import (
	"flag"
	"log"
	"net"
	"os"
	"os/exec"
	"strings"

	coordination "k8s.io/api/coordination/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func main() {
	server := flag.String("server", "", "the API server's URL")
	caFile := flag.String("ca", "", "the file of the cluster's CA")
	address := flag.String("address", "", "the node's IP address")
	token := flag.String("token", "", "to join: a bootstrap token")
	objects := flag.String("objects", "", "to found the cluster: a file of the objects that it starts with")
	flag.Parse()

	name, ca := must(os.Hostname()), must(os.ReadFile(*caFile))
	runner := newRunner(name)
	go makeChains()
	if *token != "" {
		runner.api = connect(*server, ca, "", bootstrap(*server, ca, *token, name))
		register(runner.api, name, *address, "")
	} else {
		runner.api = connect(*server, ca, "", administrator())
		found(runner, connect(*server, ca, ""), *address, *objects)
	}
	go runner.follow()
	watch(runner.api, "/api/v1/nodes", "metadata.name="+name, func(node *core.Node) bool { return len(node.Spec.Taints) == 0 })
	if *token == "" {
		awaitControllers()
	}
	// `systemctl start` returns now, as `init` or `join` would.
	must(must(net.Dial("unixgram", os.Getenv("NOTIFY_SOCKET"))).Write([]byte("READY=1")))
	select {}
}

// register makes the Node, and reports it Ready once it has a range for its pods.
func register(api *client, name, address, podCIDR string) {
	room := core.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("4Gi"), "pods": resource.MustParse("110")}
	addresses := []core.NodeAddress{{Type: core.NodeInternalIP, Address: address}}
	api.send("POST", "/api/v1/nodes", core.Node{
		ObjectMeta: meta.ObjectMeta{Name: name, Labels: map[string]string{core.LabelHostname: name, core.LabelOSStable: "linux"}},
		Spec:       core.NodeSpec{PodCIDR: podCIDR},
		Status:     core.NodeStatus{Capacity: room, Allocatable: room, Addresses: addresses},
	}, nil)
	lease := coordination.Lease{ObjectMeta: meta.ObjectMeta{Name: name}, Spec: coordination.LeaseSpec{HolderIdentity: &name}}
	go api.send("POST", "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases", lease, nil)
	// Its pods get a variable for each Service, and it needs a route to each Node.
	go api.send("GET", "/api/v1/services", nil, &core.ServiceList{})
	go api.send("GET", "/api/v1/nodes", nil, &core.NodeList{})
	watch(api, "/api/v1/nodes", "metadata.name="+name, func(node *core.Node) bool { return node.Spec.PodCIDR != "" })
	ready := core.NodeCondition{Type: core.NodeReady, Status: core.ConditionTrue, LastHeartbeatTime: meta.Now()}
	status := map[string]any{"conditions": []core.NodeCondition{ready}}
	api.send("PATCH", "/api/v1/nodes/"+name+"/status", map[string]any{"status": status}, nil)
}

// makeChains gives kube-proxy its hint, and lets pods' packets be forwarded.
func makeChains() {
	restore := exec.Command("iptables-restore", "--wait", "--noflush")
	restore.Stdin = strings.NewReader("*mangle\n:KUBE-IPTABLES-HINT - [0:0]\nCOMMIT\n*filter\n-A FORWARD -s 10.244.0.0/16 -j ACCEPT\nCOMMIT\n")
	check(restore.Run())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
