// etcdutl has the real tool's commands for snapshots. Its own main package cannot be imported.
package main

import (
	"os"

	"github.com/spf13/cobra"
	"go.etcd.io/etcd/etcdutl/v3/etcdutl"
)

func main() {
	etcdutl.OutputFormat = "simple"
	tool := cobra.Command{Use: "etcdutl"}
	tool.AddCommand(etcdutl.NewSnapshotCommand(), etcdutl.NewVersionCommand())
	if tool.Execute() != nil {
		os.Exit(1)
	}
}
