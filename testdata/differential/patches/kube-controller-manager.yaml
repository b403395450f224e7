spec:
  containers:
    - name: kube-controller-manager
      resources: {limits: {memory: 2Gi}}
      volumeMounts: [{name: scratch, mountPath: /scratch}]
  volumes: [{name: scratch, emptyDir: {}}]
---
metadata: {labels: {order: first}}
