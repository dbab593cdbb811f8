# This one takes any card, so it is steered to a T4.
apiVersion: v1
kind: Pod
metadata: {name: transcribe, namespace: speech}
spec:
  containers:
    - {name: main, image: example/trainer, resources: {limits: {nvidia.com/gpu: 1}}}
---
# This one insists on an H100, and is refused.
apiVersion: v1
kind: Pod
metadata: {name: notebook, namespace: summer}
spec:
  nodeSelector: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
  containers:
    - {name: main, image: example/notebook, resources: {limits: {nvidia.com/gpu: 1}}}
