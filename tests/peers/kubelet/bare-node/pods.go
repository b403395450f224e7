//go:build kubelet

package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	authentication "k8s.io/api/authentication/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
	"k8s.io/utils/ptr"
)

// What Kubernetes hides from a container, or keeps it from writing. Each is a mount.
var (
	masked = strings.Fields(`/proc/asound /proc/acpi /proc/interrupts /proc/kcore /proc/keys /proc/latency_stats
		/proc/timer_list /proc/timer_stats /proc/sched_debug /proc/scsi /sys/firmware /sys/devices/virtual/powercap`)
	readOnly = strings.Fields("/proc/bus /proc/fs /proc/irq /proc/sys /proc/sysrq-trigger")
)

// runner knows enough of a pod for the benchmark's own, and for those that a cluster starts with.
type runner struct {
	api     *client
	node    string
	runtime cri.RuntimeServiceClient
	images  cri.ImageServiceClient
	// By namespace.
	rootCAs sync.Map
	// As in nodectl, a few start at a time, which is faster than all at once.
	turns chan struct{}
}

func newRunner(node string) *runner {
	socket := must(grpc.NewClient("unix:///run/containerd/containerd.sock", grpc.WithTransportCredentials(insecure.NewCredentials())))
	turns := make(chan struct{}, 4*runtime.NumCPU())
	return &runner{node: node, runtime: cri.NewRuntimeServiceClient(socket), images: cri.NewImageServiceClient(socket), turns: turns}
}

// follow starts each pod that comes to this node, and reports it Ready.
func (r *runner) follow() {
	started := map[types.UID]bool{}
	start := func(pod *core.Pod) {
		address, container := r.run(pod, func() {})
		status := running(address, container)
		r.api.send("PATCH", "/api/v1/namespaces/"+pod.Namespace+"/pods/"+pod.Name+"/status", map[string]any{"status": status}, nil)
	}
	watch(r.api, "/api/v1/pods", "spec.nodeName="+r.node, func(pod *core.Pod) bool {
		if !started[pod.UID] {
			started[pod.UID] = true
			go start(pod)
		}
		return false
	})
}

// running is the status that kubectl and the controllers expect of a pod that is Ready.
func running(address string, container *cri.ContainerStatus) core.PodStatus {
	now := meta.Now()
	status := core.PodStatus{Phase: core.PodRunning, PodIP: address, StartTime: &now}
	for _, kind := range []core.PodConditionType{core.PodReadyToStartContainers, core.PodInitialized, core.ContainersReady, core.PodReady} {
		status.Conditions = append(status.Conditions, core.PodCondition{Type: kind, Status: core.ConditionTrue, LastTransitionTime: now})
	}
	status.ContainerStatuses = []core.ContainerStatus{{
		Name: container.Metadata.Name, ContainerID: "containerd://" + container.Id, Image: container.Image.Image, ImageID: container.ImageRef,
		Ready: true, Started: ptr.To(true), State: core.ContainerState{Running: &core.ContainerStateRunning{StartedAt: now}},
	}}
	return status
}

// run gives the pod's address, and the state of its container, which starts when awaitTurn has returned.
func (r *runner) run(pod *core.Pod, awaitTurn func()) (string, *cri.ContainerStatus) {
	home, container := "/var/lib/bare-node/"+string(pod.UID), pod.Spec.Containers[0]
	mounts := r.mounts(pod, home)
	privileged := container.SecurityContext != nil && ptr.Deref(container.SecurityContext.Privileged, false)
	namespaces := &cri.NamespaceOption{Pid: cri.NamespaceMode_CONTAINER}
	sandbox := &cri.PodSandboxConfig{
		Metadata:     &cri.PodSandboxMetadata{Name: pod.Name, Namespace: pod.Namespace, Uid: string(pod.UID)},
		Hostname:     pod.Name,
		LogDirectory: home,
		Linux: &cri.LinuxPodSandboxConfig{
			CgroupParent:    "/kubepods/besteffort/pod" + string(pod.UID),
			SecurityContext: &cri.LinuxSandboxSecurityContext{NamespaceOptions: namespaces, Privileged: privileged},
		},
	}
	if pod.Spec.HostNetwork {
		namespaces.Network, sandbox.Hostname = cri.NamespaceMode_NODE, ""
	}
	config := &cri.ContainerConfig{
		Metadata: &cri.ContainerMetadata{Name: container.Name},
		Image:    &cri.ImageSpec{Image: container.Image},
		Args:     container.Args,
		Envs:     []*cri.KeyValue{{Key: "KUBERNETES_SERVICE_HOST", Value: "10.96.0.1"}, {Key: "KUBERNETES_SERVICE_PORT", Value: "443"}},
		Mounts:   mounts,
		LogPath:  "log",
		Linux: &cri.LinuxContainerConfig{
			Resources: &cri.LinuxContainerResources{CpuShares: 2, OomScoreAdj: 1000},
			SecurityContext: &cri.LinuxContainerSecurityContext{
				NamespaceOptions: namespaces, Privileged: privileged, MaskedPaths: masked, ReadonlyPaths: readOnly,
			},
		},
	}
	for _, word := range container.Command {
		config.Command = append(config.Command, strings.ReplaceAll(word, "$(NODE_NAME)", r.node))
	}

	r.turns <- struct{}{}
	ctx := context.Background()
	id := must(r.runtime.RunPodSandbox(ctx, &cri.RunPodSandboxRequest{Config: sandbox})).PodSandboxId
	address := must(r.runtime.PodSandboxStatus(ctx, &cri.PodSandboxStatusRequest{PodSandboxId: id})).Status.GetNetwork().GetIp()
	must(r.images.ImageStatus(ctx, &cri.ImageStatusRequest{Image: config.Image}))
	created := must(r.runtime.CreateContainer(ctx, &cri.CreateContainerRequest{PodSandboxId: id, SandboxConfig: sandbox, Config: config}))
	awaitTurn()
	must(r.runtime.StartContainer(ctx, &cri.StartContainerRequest{ContainerId: created.ContainerId}))
	<-r.turns
	return address, must(r.runtime.ContainerStatus(ctx, &cri.ContainerStatusRequest{ContainerId: created.ContainerId})).Status
}

// mounts writes the pod's files, with its token in memory as Kubernetes keeps it.
func (r *runner) mounts(pod *core.Pod, home string) []*cri.Mount {
	write(home, map[string]string{"hosts": "127.0.0.1 localhost\n", "termination-log": ""})
	mounts := []*cri.Mount{
		{HostPath: home + "/hosts", ContainerPath: "/etc/hosts"},
		{HostPath: home + "/termination-log", ContainerPath: "/dev/termination-log"},
	}
	namespace := "/api/v1/namespaces/" + pod.Namespace
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(it core.Volume) bool { return it.Name == mount.Name })]
		path := filepath.Join(home, volume.Name)
		switch {
		case volume.HostPath != nil:
			path = volume.HostPath.Path
		case volume.ConfigMap != nil:
			var source core.ConfigMap
			r.api.send("GET", namespace+"/configmaps/"+volume.ConfigMap.Name, nil, &source)
			write(path, source.Data)
		default:
			var token authentication.TokenRequest
			token.Spec.BoundObjectRef = &authentication.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}
			r.api.send("POST", namespace+"/serviceaccounts/"+pod.Spec.ServiceAccountName+"/token", token, &token)
			check(os.Mkdir(path, 0o755))
			check(syscall.Mount("tmpfs", path, "tmpfs", 0, ""))
			write(path, map[string]string{"token": token.Status.Token, "ca.crt": r.rootCA(namespace), "namespace": pod.Namespace})
		}
		mounts = append(mounts, &cri.Mount{HostPath: path, ContainerPath: mount.MountPath, Readonly: mount.ReadOnly})
	}
	return mounts
}

func (r *runner) rootCA(namespace string) string {
	if known, isKnown := r.rootCAs.Load(namespace); isKnown {
		return known.(string)
	}
	var source core.ConfigMap
	r.api.send("GET", namespace+"/configmaps/kube-root-ca.crt", nil, &source)
	r.rootCAs.Store(namespace, source.Data["ca.crt"])
	return source.Data["ca.crt"]
}

func write(directory string, files map[string]string) {
	check(os.MkdirAll(directory, 0o755))
	for name, content := range files {
		check(os.WriteFile(filepath.Join(directory, name), []byte(content), 0o644))
	}
}
