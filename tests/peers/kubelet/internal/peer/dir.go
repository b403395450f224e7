//go:build kubelet

// Package peer has what the kubelet's peers share.
package peer

import (
	"context"
	"path"
	"path/filepath"

	"google.golang.org/grpc"
)

// Dir is the directory through which a test steers a plugin, and sees what the kubelet asked of it.
type Dir string

// Path returns the path of a file in the directory.
func (d Dir) Path(name string) string {
	return filepath.Join(string(d), name)
}

// Intercept records a call first, so that the journal also has those that hang or crash.
func (d Dir) Intercept(ctx context.Context, request any, call *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if err := d.record(path.Base(call.FullMethod), request); err != nil {
		return nil, err
	}
	return d.handleWithFault(ctx, request, call, handle)
}
