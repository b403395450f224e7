apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
controlPlaneEndpoint: api.example:443
etcd:
  external:
    endpoints: ["https://172.30.0.11:2379", "https://172.30.0.12:2379"]
    caFile: /etc/etcd/ca.crt
    certFile: /etc/etcd/clients/api.crt
    keyFile: /opt/keys/api.key
