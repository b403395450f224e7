metadata: {labels: {order: second, tier: null}}
