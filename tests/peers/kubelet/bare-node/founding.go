//go:build kubelet

package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

// found starts a control plane in the order that nodectl does, from files that are there already. It makes as many
// keys as those files hold, each before the component that needs it, and throws them away.
func found(runner *runner, anonymous *client, address, objects string) {
	keys := make(chan struct{}, 16)
	makeKeys := func(count int) {
		for range count {
			must(rsa.GenerateKey(rand.Reader, 2048))
			keys <- struct{}{}
		}
	}
	awaitKeys := func(count int) {
		for range count {
			<-keys
		}
	}
	turns := make(chan struct{}, runtime.NumCPU())
	for range 11 {
		go func() { turns <- struct{}{}; makeKeys(1); <-turns }()
	}
	etcdRuns := make(chan struct{})
	awaitKeys(5)
	go func() { runner.run(staticPod("etcd"), func() {}); close(etcdRuns) }()
	awaitKeys(6)
	go runner.run(staticPod("kube-apiserver"), func() { <-etcdRuns })
	makeKeys(5)
	nearlyHealthy := sync.OnceFunc(func() {
		await(&anonymous.http, anonymous.server+"/livez?exclude=poststarthook/rbac/bootstrap-roles")
	})
	go runner.run(staticPod("kube-controller-manager"), nearlyHealthy)
	go runner.run(staticPod("kube-scheduler"), func() { nearlyHealthy(); await(&anonymous.http, anonymous.server+"/livez") })

	api := runner.api
	await(&api.http, api.server+"/api/v1/namespaces/default")
	for _, document := range strings.Split(string(must(os.ReadFile(objects))), "\n---\n") {
		create(api, []byte(document))
	}
	register(api, runner.node, address, "10.244.0.0/24")
	nearlyHealthy()
}

func awaitControllers() {
	// They serve with certificates of their own making.
	trusting := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	await(&trusting, "https://127.0.0.1:10257/healthz")
	await(&trusting, "https://127.0.0.1:10259/readyz")
}

func administrator() tls.Certificate {
	var kubeconfig struct {
		Users []struct{ User map[string][]byte }
	}
	check(yaml.Unmarshal(must(os.ReadFile("/etc/kubernetes/super-admin.conf")), &kubeconfig))
	user := kubeconfig.Users[0].User
	return must(tls.X509KeyPair(user["client-certificate-data"], user["client-key-data"]))
}

func staticPod(name string) *core.Pod {
	var pod core.Pod
	check(yaml.Unmarshal(must(os.ReadFile("/etc/kubernetes/manifests/"+name+".yaml")), &pod))
	pod.UID = types.UID(name)
	return &pod
}

func create(api *client, document []byte) {
	var head meta.PartialObjectMetadata
	var object any
	check(yaml.Unmarshal(document, &head))
	check(yaml.Unmarshal(document, &object))
	path := "/apis/" + head.APIVersion
	if head.APIVersion == "v1" {
		path = "/api/v1"
	}
	if head.Namespace != "" {
		path += "/namespaces/" + head.Namespace
	}
	api.send("POST", path+"/"+strings.ToLower(head.Kind)+"s", object, nil)
}

func await(client *http.Client, url string) {
	for ; ; time.Sleep(25 * time.Millisecond) {
		if answer, err := client.Get(url); err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK {
			return
		}
	}
}
