//go:build kubelet

package main

import (
	"log"
	"strings"
	"time"

	health "k8s.io/kubelet/pkg/apis/dra-health/v1alpha1"
)

// The kubelet stops believing a report that is not repeated.
const resendInterval = 5 * time.Second

// NodeWatchResources reports DIR/health, whose lines are DEVICE Healthy|Unhealthy. Any other word means unknown.
func (d *driver) NodeWatchResources(_ *health.NodeWatchResourcesRequest, stream health.DRAResourceHealth_NodeWatchResourcesServer) error {
	return d.dir.Watch(stream.Context(), "health", time.Tick(resendInterval), func(rows [][]string) error {
		report := &health.NodeWatchResourcesResponse{}
		for _, row := range rows {
			if len(row) != 2 {
				log.Printf("skipping %q, which is not DEVICE HEALTH", row)
				continue
			}
			report.Devices = append(report.Devices, &health.DeviceHealth{
				Device:          &health.DeviceIdentifier{PoolName: d.node, DeviceName: row[0]},
				Health:          health.HealthStatus(health.HealthStatus_value[strings.ToUpper(row[1])]),
				LastUpdatedTime: time.Now().Unix(),
			})
		}
		return stream.Send(report)
	})
}
