# A quarter of a card, asked for in an annotation that no scheduler reads.
apiVersion: v1
kind: Pod
metadata:
  name: embed
  namespace: team-a
  annotations:
    nvidia.com/gpumem-percentage: "25%"
spec:
  containers:
    - name: main
      image: example/embed
      resources:
        limits:
          nvidia.com/gpu: 1
