evictionHard: {memory.available: 200Mi}
