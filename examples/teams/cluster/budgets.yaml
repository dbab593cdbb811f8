# Research gets two H100s and 320 GiB, over all its namespaces. Interns get no H100 at all.
apiVersion: gpugate.io/v1alpha1
kind: GPUBudget
metadata: {name: research}
spec:
  namespaceSelector: {matchLabels: {team: research}}
  hard: {gpugate.io/memory: 320Gi, gpugate.io/devices.h100: 2}
---
apiVersion: gpugate.io/v1alpha1
kind: GPUBudget
metadata: {name: interns}
spec:
  namespaceSelector: {matchLabels: {team: interns}}
  hard: {gpugate.io/devices.h100: 0}
