//go:build kubelet

package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"strings"
	"time"
)

// client talks to the API server over one HTTP/2 connection.
type client struct {
	server, token string
	http          http.Client
}

func connect(server string, ca []byte, token string, own ...tls.Certificate) *client {
	settings := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: own}
	settings.RootCAs.AppendCertsFromPEM(ca)
	transport := &http.Transport{TLSClientConfig: settings, ForceAttemptHTTP2: true, MaxConnsPerHost: 1}
	return &client{server: server, token: token, http: http.Client{Transport: transport}}
}

func (c *client) ask(method, path string, body any) *http.Response {
	request := must(http.NewRequest(method, c.server+path, bytes.NewReader(must(json.Marshal(body)))))
	request.Header.Set("Content-Type", "application/json")
	if method == "PATCH" {
		request.Header.Set("Content-Type", "application/strategic-merge-patch+json")
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return must(c.http.Do(request))
}

func (c *client) lacks(path string) bool {
	answer := c.ask("GET", path, nil)
	check(answer.Body.Close())
	return answer.StatusCode == http.StatusNotFound
}

func (c *client) open(method, path string, body any) io.ReadCloser {
	answer := c.ask(method, path, body)
	// The API server learns a moment after the node that a pod's objects are the node's to ask for.
	if answer.StatusCode == http.StatusForbidden || answer.StatusCode == http.StatusNotFound && strings.HasSuffix(path, "/token") {
		check(answer.Body.Close())
		time.Sleep(5 * time.Millisecond)
		return c.open(method, path, body)
	}
	if answer.StatusCode >= 300 {
		log.Fatalf("%s %s: %s", method, path, must(io.ReadAll(answer.Body)))
	}
	return answer.Body
}

// send reads the answer into result, unless that is nil.
func (c *client) send(method, path string, body, result any) {
	answer := c.open(method, path, body)
	defer answer.Close()
	if result != nil {
		check(json.NewDecoder(answer).Decode(result))
	}
}

// watch returns the first version of an object of which isLast says so.
func watch[T any](c *client, collection, fields string, isLast func(*T) bool) *T {
	answer := c.open("GET", collection+"?watch=true&fieldSelector="+fields, nil)
	defer answer.Close()
	for events := json.NewDecoder(answer); ; {
		var event struct{ Object T }
		check(events.Decode(&event))
		if isLast(&event.Object) {
			return &event.Object
		}
	}
}
