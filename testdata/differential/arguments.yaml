# Flags that are new, repeated, empty or in place of a default, and flags that other parts of a manifest follow.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
apiServer:
  extraArgs:
    - {name: authorization-mode, value: "Node,RBAC,Webhook"}
    - {name: enable-admission-plugins, value: AlwaysPullImages}
    - {name: service-account-issuer, value: "https://new.example"}
    - {name: service-account-issuer, value: "https://former.example"}
    - {name: audit-log-path, value: "-"}
    - {name: oidc-username-prefix, value: "oidc: "}
    - {name: cors-allowed-origins, value: ""}
controllerManager:
  extraArgs:
    - {name: bind-address, value: 0.0.0.0}
    - {name: kube-api-qps, value: "50"}
    - {name: flex-volume-plugin-dir, value: /opt/flex}
    - {name: cluster-name, value: other}
scheduler:
  extraArgs:
    - {name: bind-address, value: 172.30.0.1}
    - {name: secure-port, value: "20259"}
etcd:
  local:
    extraArgs:
      - {name: listen-metrics-urls, value: "http://0.0.0.0:2382"}
      - {name: advertise-client-urls, value: "https://etcd.example:2379"}
      - {name: name, value: first}
      - {name: initial-cluster, value: "first=https://172.30.0.1:2380"}
      - {name: snapshot-count, value: "500"}
