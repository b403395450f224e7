# Quantities as people write them.
spec:
  containers: [{name: kube-scheduler, resources: {limits: {cpu: 2}}}]
