spec: {replicas: 3}
