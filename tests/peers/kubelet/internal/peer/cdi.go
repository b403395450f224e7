//go:build kubelet

package peer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const (
	cdiDirectory = "/var/run/cdi"
	// The first that lets a device's name start with a digit, as a UID may. Every containerd 1.7 reads it.
	cdiVersion = "0.5.0"
)

// Concurrent writers of a spec would share its partial file.
var cdiWriting sync.Mutex

// WriteCDISpec writes a spec in which each device sets one variable, given as NAME=VALUE.
func WriteCDISpec(name, kind string, variableByDevice map[string]string) error {
	if len(variableByDevice) == 0 {
		return RemoveCDISpec(name) // A spec without devices is invalid.
	}
	type object = map[string]any
	var devices []object
	for device, variable := range variableByDevice {
		devices = append(devices, object{"name": device, "containerEdits": object{"env": []string{variable}}})
	}
	spec, err := json.Marshal(object{"cdiVersion": cdiVersion, "kind": kind, "devices": devices})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(cdiDirectory, 0o755); err != nil {
		return err
	}
	cdiWriting.Lock()
	defer cdiWriting.Unlock()
	// The runtime watches the directory, and must not see half a spec.
	partial := cdiPath(name) + ".partial"
	if err := os.WriteFile(partial, spec, 0o644); err != nil {
		return err
	}
	return os.Rename(partial, cdiPath(name))
}

// RemoveCDISpec removes a spec, if it is there.
func RemoveCDISpec(name string) error {
	if err := os.Remove(cdiPath(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func cdiPath(name string) string {
	return filepath.Join(cdiDirectory, name+".json")
}
