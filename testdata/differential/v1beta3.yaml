apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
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
  kubeletExtraArgs: {node-ip: 172.30.0.9, max-pods: "50"}
patches: {directory: /root/patches}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
featureGates: {PublicKeysECDSA: true}
networking: {podSubnet: 10.32.0.0/16, serviceSubnet: 10.8.0.0/24, dnsDomain: k.example}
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
    extraArgs: {snapshot-count: "500", log-level: warn}
apiServer:
  timeoutForControlPlane: 10m0s
  certSANs: [a.example]
  extraArgs: {profiling: "false", audit-log-maxage: "30"}
  extraVolumes: [{name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate}]
controllerManager:
  extraArgs: {node-cidr-mask-size: "25"}
  extraVolumes: [{name: cloud, hostPath: /etc/cloud.conf, mountPath: /etc/cloud.conf, readOnly: true}]
scheduler:
  extraArgs: {leader-elect: "false"}
  extraVolumes: [{name: profile, hostPath: /srv/profile, mountPath: /etc/profile.d}]
