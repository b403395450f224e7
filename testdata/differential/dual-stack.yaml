apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
networking:
  podSubnet: 10.32.0.0/12,fd00:10::/56
  serviceSubnet: 10.8.0.0/20,fd00:20::/112
  dnsDomain: k.example
etcd:
  local:
    imageTag: 3.5.16-0
dns:
  imageTag: v1.8.4
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: ipvs
ipvs: {strictARP: true}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
maxPods: 200
clusterDNS: [169.254.20.10]
serverTLSBootstrap: true
authentication:
  webhook: {cacheTTL: 1m0s}
