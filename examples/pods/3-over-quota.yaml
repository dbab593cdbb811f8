# 400 MiB would fit in the 500 MiB that are left, but 2 GPUs x 400 MiB do not.
apiVersion: v1
kind: Pod
metadata:
  name: train
  namespace: team-a
spec:
  containers:
    - name: main
      image: example/train
      resources:
        limits:
          nvidia.com/gpu: 2
          nvidia.com/gpumem: 400
