//go:build kubelet

package peer

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"reflect"
	"strings"

	"google.golang.org/grpc"
)

// Fault returns the content of the file faults/NAME, and whether there is one.
func (d Dir) Fault(name string) (string, bool) {
	content, err := os.ReadFile(d.Path("faults/" + name))
	return strings.TrimSpace(string(content)), err == nil
}

func (d Dir) handleWithFault(ctx context.Context, request any, call *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	method := path.Base(call.FullMethod)
	switch fault, _ := d.Fault(method); fault {
	case "":
	case "fail":
		return nil, errors.New("as the test asked")
	case "hang":
		if err := d.awaitRemoval(ctx, method); err != nil {
			return nil, err
		}
	case "crash":
		log.Fatalf("crashing in %s", method)
	case "nonsense":
		return emptyResponse(call.Server, method), nil
	default:
		return nil, fmt.Errorf("unknown fault %q", fault)
	}
	return handle(ctx, request)
}

func (d Dir) awaitRemoval(ctx context.Context, fault string) error {
	for Sleep(ctx, PollInterval) {
		if _, present := d.Fault(fault); !present {
			return nil
		}
	}
	return ctx.Err()
}

// gRPC does not tell an interceptor the response's type, but the server's method of that name returns it.
func emptyResponse(server any, method string) any {
	pointer := reflect.ValueOf(server).MethodByName(method).Type().Out(0)
	return reflect.New(pointer.Elem()).Interface()
}
