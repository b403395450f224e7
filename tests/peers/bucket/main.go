// bucket serves a directory over HTTPS, in place of Kubernetes' release bucket.
package main

import (
	"log"
	"net/http"
	"os"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: bucket ADDRESS CERTIFICATE KEY DIRECTORY")
	}
	log.Fatal(http.ListenAndServeTLS(os.Args[1], os.Args[2], os.Args[3], http.FileServer(http.Dir(os.Args[4]))))
}
