apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: fd30::1
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P384
controlPlaneEndpoint: "[fd30::100]:8443"
certificateValidityPeriod: 2000h
caCertificateValidityPeriod: 30000h
networking:
  podSubnet: fd00:10::/56
  serviceSubnet: fd00:20::/112
