apiVersion: v1
kind: Pod
metadata:
  name: notebook
  namespace: team-a
  annotations:
    hami.io/vgpu-node: gpu-1
    hami.io/vgpu-devices-allocated: GPU-a0,NVIDIA,3660,30:;
spec:
  schedulerName: hami-scheduler
  nodeName: gpu-1
  containers:
    - name: jupyter
      image: example/notebook
      resources:
        limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 3660, nvidia.com/gpucores: 30}
status:
  phase: Running
