# Two HAMi nodes, as `kubectl get nodes -o yaml` shows them (shortened).
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {kubernetes.io/hostname: gpu-1}
  annotations:
    hami.io/node-nvidia-register: >-
      [{"id":"GPU-a0","count":10,"devmem":15360,"devcore":100,"type":"NVIDIA-Tesla T4","mode":"hami-core","health":true},
      {"id":"GPU-a1","index":1,"count":10,"devmem":15360,"devcore":100,"type":"NVIDIA-Tesla T4","mode":"hami-core","health":true}]
status:
  allocatable: {nvidia.com/gpu: "20"}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-2
  labels: {kubernetes.io/hostname: gpu-2}
  annotations:
    hami.io/node-nvidia-register: >-
      [{"id":"GPU-b0","count":10,"devmem":15360,"devcore":100,"type":"NVIDIA-Tesla T4","mode":"hami-core","health":true}]
status:
  allocatable: {nvidia.com/gpu: "10"}
