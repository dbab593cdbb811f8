# Aliyun's gpushare. If its plugin runs with --memory-unit=MiB, set memoryUnitMiB to 1.
name: aliyun
leftAlone: true
givesWay: true
resources: {count: aliyun.com/gpu-count, memory: aliyun.com/gpu-mem, cores: aliyun.com/gpu-core.percentage}
memoryUnitMiB: 1024
allowNodeName: true
allowPrivileged: true
rules:
  # The kubelet sets aside the limits as they are written, however many cards there are.
  - derive: {value: memory, from: memory, over: count}
  - derive: {value: cores, from: cores, over: count}
inventory: {format: capacity}
