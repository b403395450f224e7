//go:build kubelet

package main

import (
	"fmt"
	"log"
	"strconv"
	"strings"

	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"

	"nodectl/tests/peers/kubelet/internal/peer"
)

const devicesFile = "devices"

func (p *plugin) ListAndWatch(_ *api.Empty, stream api.DevicePlugin_ListAndWatchServer) error {
	return p.dir.Watch(stream.Context(), devicesFile, nil, func(rows [][]string) error {
		var devices []*api.Device
		for _, row := range rows {
			if device, err := parseDevice(row); err != nil {
				log.Printf("skipping the device %q: %v", row, err)
			} else {
				devices = append(devices, device)
			}
		}
		// The runtime must know a device before the kubelet can hand it out.
		if p.cdi {
			if err := p.writeCDISpec(devices); err != nil {
				return err
			}
		}
		return stream.Send(&api.ListAndWatchResponse{Devices: devices})
	})
}

func parseDevice(row []string) (*api.Device, error) {
	if len(row) != 2 && len(row) != 3 {
		return nil, fmt.Errorf("%d words in place of ID HEALTH [NUMA_NODE]", len(row))
	}
	device := &api.Device{ID: row[0], Health: row[1]}
	if len(row) == 3 {
		node, err := strconv.ParseInt(row[2], 10, 64)
		if err != nil {
			return nil, err
		}
		device.Topology = &api.TopologyInfo{Nodes: []*api.NUMANode{{ID: node}}}
	}
	return device, nil
}

func (p *plugin) writeCDISpec(devices []*api.Device) error {
	variables := map[string]string{}
	for _, device := range devices {
		variables[device.ID] = fmt.Sprintf("CDI_%s_%s=yes", strings.ToUpper(p.name), device.ID)
	}
	return peer.WriteCDISpec(strings.ReplaceAll(p.resource, "/", "-"), p.resource, variables)
}
