apiVersion: v1
kind: ResourceQuota
metadata:
  name: gpu-budget
  namespace: team-a
spec:
  hard:
    limits.nvidia.com/gpumem: "10000"
    limits.nvidia.com/gpucores: "200"
