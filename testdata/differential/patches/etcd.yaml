spec:
  containers:
    - name: etcd
      resources: {limits: {memory: 2Gi}}
      volumeMounts: [{name: scratch, mountPath: /scratch}]
  volumes: [{name: scratch, emptyDir: {}}]
---
metadata: {labels: {order: first}}
