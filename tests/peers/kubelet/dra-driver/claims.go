//go:build kubelet

package main

import (
	"context"
	"errors"
	"fmt"

	resource "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/dynamic-resource-allocation/kubeletplugin"

	"nodectl/tests/peers/kubelet/internal/peer"
)

func (d *driver) PrepareResourceClaims(_ context.Context, claims []*resource.ResourceClaim) (map[types.UID]kubeletplugin.PrepareResult, error) {
	results := map[types.UID]kubeletplugin.PrepareResult{}
	for _, claim := range claims {
		devices, err := d.prepare(claim)
		results[claim.UID] = kubeletplugin.PrepareResult{Devices: devices, Err: err}
	}
	return results, nil
}

func (d *driver) prepare(claim *resource.ResourceClaim) ([]kubeletplugin.Device, error) {
	if message, present := d.dir.Fault("claim"); present {
		return nil, errors.New(message)
	}
	kind := d.name + "/device"
	var devices []kubeletplugin.Device
	variables := map[string]string{}
	for _, allocated := range claim.Status.Allocation.Devices.Results {
		if allocated.Driver != d.name {
			continue // A claim can span drivers.
		}
		cdiName := fmt.Sprintf("%s-%s", claim.UID, allocated.Device)
		variables[cdiName] = fmt.Sprintf("DRA_DEVICE_%s=%s", allocated.Device, claim.Name)
		devices = append(devices, kubeletplugin.Device{
			Requests:     []string{allocated.Request},
			PoolName:     allocated.Pool,
			DeviceName:   allocated.Device,
			CDIDeviceIDs: []string{kind + "=" + cdiName},
		})
	}
	return devices, peer.WriteCDISpec(d.specName(claim.UID), kind, variables)
}

func (d *driver) UnprepareResourceClaims(_ context.Context, claims []kubeletplugin.NamespacedObject) (map[types.UID]error, error) {
	results := map[types.UID]error{}
	for _, claim := range claims {
		results[claim.UID] = peer.RemoveCDISpec(d.specName(claim.UID))
	}
	return results, nil
}

func (d *driver) specName(claim types.UID) string {
	return d.name + "-" + string(claim)
}
