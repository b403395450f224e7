apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: 192.0.2.1
nodeRegistration:
  name: first
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.example:443
encryptionAlgorithm: ECDSA-P256
networking:
  podSubnet: 10.32.0.0/14
apiServer:
  certSANs:
    - alias.example
  extraArgs:
    - name: request-timeout
      value: "90s"
    - name: v
      value: "2"
scheduler:
  extraArgs:
    - name: v
      value: "2"
