//go:build kubelet

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"log"
	"os"

	certificates "k8s.io/api/certificates/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// bootstrap finds the cluster as kubeadm's discovery does, reads its settings, sees that the name is free, and trades
// the token for a client certificate.
func bootstrap(server string, ca []byte, token, name string) tls.Certificate {
	// The first answer names the CA, and the second comes over a connection that it vouches for.
	for range 2 {
		connect(server, ca, "").send("GET", "/api/v1/namespaces/kube-public/configmaps/cluster-info", nil, &core.ConfigMap{})
	}
	api := connect(server, ca, token)
	api.send("GET", "/api/v1/namespaces/kube-system/configmaps/kubeadm-config", nil, &core.ConfigMap{})
	if !api.lacks("/api/v1/nodes/" + name) {
		log.Fatal("the name is taken")
	}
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
	stored := must(os.Create("/var/lib/bare-node.crt"))
	must(stored.Write(signed.Status.Certificate))
	check(errors.Join(stored.Sync(), stored.Close()))
	block, _ := pem.Decode(signed.Status.Certificate)
	return tls.Certificate{Certificate: [][]byte{block.Bytes}, PrivateKey: key}
}
