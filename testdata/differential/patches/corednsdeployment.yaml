spec:
  template:
    spec:
      containers: [{name: coredns, resources: {limits: {memory: 300Mi}}}]
      tolerations: [{operator: Exists}]
