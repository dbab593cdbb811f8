# Memory and cores are for each GPU: this takes 2000 MiB and 40 cores.
apiVersion: v1
kind: Pod
metadata:
  name: serve
  namespace: team-a
spec:
  containers:
    - name: main
      image: example/serve
      resources:
        limits:
          nvidia.com/gpu: 2
          nvidia.com/gpumem: 1000
          nvidia.com/gpucores: 20
