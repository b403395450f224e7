# Volumes and variables. The test adds proxy variables to the environment.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
apiServer:
  extraArgs:
    - {name: authorization-config, value: /etc/policy/authorization.yaml}
  extraVolumes:
    - {name: policy, hostPath: /srv/policy, mountPath: /etc/policy, readOnly: true, pathType: Directory}
    - {name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit}
    - {name: ca-certs, hostPath: /srv/trust, mountPath: /etc/ssl/certs, pathType: DirectoryOrCreate}
  extraEnvs:
    - {name: GOGC, value: "50"}
    - {name: HTTPS_PROXY, value: "http://172.30.0.1:8080"}
    - name: NODE
      valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
controllerManager:
  extraVolumes:
    - {name: cloud, hostPath: /etc/cloud.conf, mountPath: /etc/cloud.conf, pathType: FileOrCreate}
  extraEnvs:
    - {name: ZONE, value: a}
    - {name: AREA, value: "on"}
scheduler:
  extraVolumes:
    - {name: socket, hostPath: /run/extender.sock, mountPath: /run/extender.sock, pathType: Socket}
  extraEnvs:
    - {name: EMPTY}
etcd:
  local:
    extraEnvs:
      - {name: ETCD_QUOTA_BACKEND_BYTES, value: "8589934592"}
      - {name: ETCD_AUTO_COMPACTION_MODE, value: periodic}
