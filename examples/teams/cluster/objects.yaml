# Three namespaces, a node of H100s and one of T4s, and a pod that has both of research's H100s.
apiVersion: v1
kind: Namespace
metadata: {name: vision, labels: {team: research}}
---
apiVersion: v1
kind: Namespace
metadata: {name: speech, labels: {team: research}}
---
apiVersion: v1
kind: Namespace
metadata: {name: summer, labels: {team: interns}}
---
apiVersion: v1
kind: Node
metadata:
  name: h100-1
  labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, nvidia.com/gpu.memory: "81559"}
status: {allocatable: {nvidia.com/gpu: "8"}}
---
apiVersion: v1
kind: Node
metadata:
  name: t4-1
  labels: {nvidia.com/gpu.product: Tesla-T4, nvidia.com/gpu.memory: "15360"}
status: {allocatable: {nvidia.com/gpu: "4"}}
---
apiVersion: v1
kind: Pod
metadata: {name: pretrain, namespace: vision}
spec:
  nodeName: h100-1
  containers:
    - {name: main, image: example/trainer, resources: {limits: {nvidia.com/gpu: 2}}}
status: {phase: Running}
