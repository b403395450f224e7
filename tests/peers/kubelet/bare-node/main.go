//go:build kubelet

// bare-node founds or joins a cluster and starts its pods, and does nothing else: no checks, no events, no probes and
// no clean-up. The benchmark times it to find what that work costs with no nodectl in it.
package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"flag"
	"log"
	"net"
	"os"

	certificates "k8s.io/api/certificates/v1"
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
	runner := newRunner(name, ca)
	if *token != "" {
		runner.api = connect(*server, ca, "", bootstrap(connect(*server, ca, *token), name))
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

// bootstrap reads the cluster's settings, and trades the token for a client certificate.
func bootstrap(api *client, name string) tls.Certificate {
	api.send("GET", "/api/v1/namespaces/kube-system/configmaps/kubelet-config", nil, &core.ConfigMap{})
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	subject := pkix.Name{CommonName: "system:node:" + name, Organization: []string{"system:nodes"}}
	request := must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject}, key))
	const requests = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
	api.send("POST", requests, certificates.CertificateSigningRequest{
		ObjectMeta: meta.ObjectMeta{Name: name},
		Spec: certificates.CertificateSigningRequestSpec{
			Request:    pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}),
			SignerName: certificates.KubeAPIServerClientKubeletSignerName,
			Usages:     []certificates.KeyUsage{certificates.UsageDigitalSignature, certificates.UsageClientAuth},
		},
	}, nil)
	signed := watch(api, requests, "metadata.name="+name, func(it *certificates.CertificateSigningRequest) bool {
		return len(it.Status.Certificate) > 0
	})
	block, _ := pem.Decode(signed.Status.Certificate)
	return tls.Certificate{Certificate: [][]byte{block.Bytes}, PrivateKey: key}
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
	watch(api, "/api/v1/nodes", "metadata.name="+name, func(node *core.Node) bool { return node.Spec.PodCIDR != "" })
	ready := core.NodeCondition{Type: core.NodeReady, Status: core.ConditionTrue, LastHeartbeatTime: meta.Now()}
	status := map[string]any{"conditions": []core.NodeCondition{ready}}
	api.send("PATCH", "/api/v1/nodes/"+name+"/status", map[string]any{"status": status}, nil)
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
