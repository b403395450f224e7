# A cluster configuration for the lab's first host. kubeadm accepts it too.
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
nodeRegistration:
  taints: []
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
controlPlaneEndpoint: 172.30.0.1:6443
networking:
  podSubnet: 10.244.0.0/16
# The versions that the lab packs as images.
etcd:
  local:
    imageTag: 3.5.16-0
dns:
  imageTag: v1.8.4
---
# A lab host shares the machine's disk, and may neither lower OOM scores nor raise limits.
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
oomScoreAdj: 0
featureGates:
  KubeletInUserNamespace: true
evictionHard:
  nodefs.available: 0%
  imagefs.available: 0%
imageGCHighThresholdPercent: 100
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
oomScoreAdj: 0
conntrack:
  maxPerCore: 0 # the table's size belongs to the machine
