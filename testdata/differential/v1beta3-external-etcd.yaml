apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
featureGates: {PublicKeysECDSA: true, WaitForAllControlPlaneComponents: true}
etcd:
  external:
    endpoints: ["http://172.30.0.11:2379"]
