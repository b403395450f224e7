//go:build kubelet

package main

import (
	"context"
	"slices"
	"strings"

	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

func (p *plugin) Allocate(_ context.Context, request *api.AllocateRequest) (*api.AllocateResponse, error) {
	response := &api.AllocateResponse{}
	for _, container := range request.ContainerRequests {
		ids := slices.Sorted(slices.Values(container.DevicesIds))
		response.ContainerResponses = append(response.ContainerResponses, p.grant(ids))
	}
	return response, nil
}

// grant uses every way in which a plugin can change a container, so that a test can look for each.
func (p *plugin) grant(ids []string) *api.ContainerAllocateResponse {
	list := strings.Join(ids, ",")
	grant := &api.ContainerAllocateResponse{
		Envs:        map[string]string{strings.ToUpper(p.name): list},
		Annotations: map[string]string{p.resource: list},
		Mounts:      []*api.Mount{{HostPath: p.dir.Path(devicesFile), ContainerPath: "/" + p.name + "-devices", ReadOnly: true}},
	}
	for _, id := range ids {
		device := &api.DeviceSpec{HostPath: "/dev/null", ContainerPath: "/dev/" + p.name + "-" + id, Permissions: "rw"}
		grant.Devices = append(grant.Devices, device)
		if p.cdi {
			grant.CdiDevices = append(grant.CdiDevices, &api.CDIDevice{Name: p.resource + "=" + id})
		}
	}
	return grant
}

func (*plugin) GetPreferredAllocation(_ context.Context, request *api.PreferredAllocationRequest) (*api.PreferredAllocationResponse, error) {
	response := &api.PreferredAllocationResponse{}
	for _, container := range request.ContainerRequests {
		preference := &api.ContainerPreferredAllocationResponse{DeviceIDs: preferGreatest(container)}
		response.ContainerResponses = append(response.ContainerResponses, preference)
	}
	return response, nil
}

func preferGreatest(request *api.ContainerPreferredAllocationRequest) []string {
	ids := slices.Clone(request.MustIncludeDeviceIDs)
	for _, id := range slices.Backward(slices.Sorted(slices.Values(request.AvailableDeviceIDs))) {
		if len(ids) < int(request.AllocationSize) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (*plugin) PreStartContainer(context.Context, *api.PreStartContainerRequest) (*api.PreStartContainerResponse, error) {
	return &api.PreStartContainerResponse{}, nil
}
