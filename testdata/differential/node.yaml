# Names, places, images and limits that are not the defaults.
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
dryRun: false
bootstrapTokens:
  - {token: abcdef.0123456789abcdef, description: for workers, ttl: 2h0m0s, usages: [authentication], groups: ["system:bootstrappers:a"]}
certificateKey: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
skipPhases: [addon/kube-proxy]
localAPIEndpoint: {advertiseAddress: 172.30.0.9, bindPort: 7443}
nodeRegistration:
  name: first.example
  criSocket: unix:///run/containerd/containerd.sock
  taints: [{key: dedicated, value: control, effect: NoExecute}]
  ignorePreflightErrors: [NumCPU]
  imagePullPolicy: Never
  imagePullSerial: false
  kubeletExtraArgs:
    - {name: node-ip, value: 172.30.0.9}
    - {name: node-labels, value: "a=b,c=d"}
timeouts:
  controlPlaneComponentHealthCheck: 7m0s
  kubeletHealthCheck: 1m0s
  kubernetesAPICall: 2m0s
  etcdAPICall: 3m0s
  tlsBootstrap: 4m0s
  discovery: 6m0s
  upgradeManifests: 8m0s
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
featureGates: {ControlPlaneKubeletLocalMode: false, NodeLocalCRISocket: false}
proxy: {disabled: false}
clusterName: blue
controlPlaneEndpoint: api.example
certificatesDir: /srv/pki
imageRepository: mirror.example:5000/k8s
dns: {imageRepository: dns.example/images, imageTag: v1.11.3}
etcd:
  local:
    imageRepository: etcd.example/images
    imageTag: 3.6.4-0
    dataDir: /srv/etcd
    serverCertSANs: [etcd.example, 192.0.2.1]
    peerCertSANs: [peer.example, "2001:db8::1"]
apiServer:
  certSANs: [a.example, "*.b.example", 192.0.2.2, "2001:db8::2", kubernetes]
