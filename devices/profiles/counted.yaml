# Accelerators that their makers' plugins hand out whole, from nodes that give no memory size.
name: ${name}
variants:
  - {name: intel-i915, count: gpu.intel.com/i915, model: [gpu.intel.com/product]}
  - {name: intel-xe, count: gpu.intel.com/xe, model: [gpu.intel.com/product]}
  - {name: gaudi, count: habana.ai/gaudi, model: []}
  - {name: tpu, count: google.com/tpu, model: [cloud.google.com/gke-tpu-accelerator]}

leftAlone: true
givesWay: true
countsOnly: true
resources: {count: "${count}"}
defaultCores: 100
allowNodeName: true
allowPrivileged: true
inventory: {format: labels, labels: {model: "${model}"}}
