# NVIDIA's cards, for nodes that name a card but do not give its size.
#
#   memoryMiB  as nvidia-smi reports it
#   family     the words that all spellings of the model have
#   names      spellings that mean this size and no other; a model matches if it has all the words of one
#   labels     node labels, as shell patterns, that mean this card whatever its name
#   migSlots   how many of the smallest MIG slices it holds
#   migMiB     what HAMi's dynamic MIG books for each slice, from the smallest up, if the register does not say
- {model: Tesla-P4, memoryMiB: 7680, family: p4, names: [p4]}
- model: Tesla-P100-PCIE-16GB
  memoryMiB: 16384
  family: p100
  names: [p100-16gb]
  labels:
    &gke cloud.google.com/gke-accelerator: [nvidia-tesla-p100]
    &vm node.kubernetes.io/instance-type: [Standard_NC*s_v2]
- model: Tesla-V100-SXM2-16GB
  memoryMiB: 16384
  family: v100
  names: [v100-16gb]
  labels: {*gke : [nvidia-tesla-v100], *vm : ["Standard_NC*[0-9r]s_v3"]}
- {model: Tesla-V100-SXM2-32GB, memoryMiB: 32768, family: v100, names: [v100-32gb], labels: {*vm : [Standard_ND40rs_v2]}}
- {model: Tesla-T4, memoryMiB: 15360, family: t4, names: [t4, t4g], labels: {*vm : [Standard_NC*as_T4_v3]}}
- model: NVIDIA-A10
  memoryMiB: 23028
  family: a10
  names: [a10, a10g]
  labels: {*vm : [Standard_NV36ad*_A10_v5, Standard_NV72ads_A10_v5]}
# Azure sells parts of an A10 as whole GPUs.
- {model: NVIDIA-A10, memoryMiB: 4096, family: a10, labels: {*vm : [Standard_NV6ads_A10_v5]}}
- {model: NVIDIA-A10, memoryMiB: 8192, family: a10, labels: {*vm : [Standard_NV12ads_A10_v5]}}
- {model: NVIDIA-A10, memoryMiB: 12288, family: a10, labels: {*vm : [Standard_NV18ads_A10_v5]}}
- {model: NVIDIA-L4, memoryMiB: 23034, family: l4, names: [l4]}
- {model: NVIDIA-L40S, memoryMiB: 46068, family: l40s, names: [l40s]}
- {model: NVIDIA-A30, memoryMiB: 24576, family: a30, names: [a30], migSlots: 4, migMiB: [6144, 12288, 24576]}
- model: NVIDIA-A100-SXM4-40GB
  memoryMiB: 40960
  family: a100
  names: [a100-40gb]
  labels: {*gke : [nvidia-tesla-a100], *vm : [Standard_ND96asr_v4]}
  migMiB: [5120, 10240, 20480, 40960]
- model: NVIDIA-A100-SXM4-80GB
  memoryMiB: 81920
  family: a100
  names: [a100-80gb]
  labels: {*vm : [Standard_NC*ads_A100_v4, Standard_ND96amsr_A100_v4]}
  migMiB: [10240, 20480, 40960, 81920]
- model: NVIDIA-H100-80GB-HBM3
  memoryMiB: 81559
  family: h100
  names: [h100-80gb, h100-pcie]
  labels: {*vm : [Standard_ND96is*_H100_v5]}
  migMiB: [10240, 20480, 40960, 81920]
- model: NVIDIA-H100-NVL
  memoryMiB: 95830
  family: h100
  names: [h100-nvl]
  labels: {*vm : [Standard_NC40ads_H100_v5, Standard_NC80adis_H100_v5]}
  migMiB: [12288, 24576, 48128, 96256]
- {model: NVIDIA-H20, memoryMiB: 97871, family: h20, names: [h20], migMiB: [12288, 24576, 49152, 98304]}
- model: NVIDIA-H200
  memoryMiB: 143771
  family: h200
  names: [h200]
  labels: {*vm : [Standard_ND96is*_H200_v5]}
  migMiB: [18432, 35840, 72704, 144384]
- {model: NVIDIA-B200, memoryMiB: 183359, family: b200, names: [b200], migMiB: [23552, 46080, 92160, 184320]}
- {model: NVIDIA-GB200, memoryMiB: 189471, family: gb200, names: [gb200], labels: {*vm : [Standard_ND128isr_NDR_GB200_v6]}}
- model: NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition
  memoryMiB: 97887
  family: rtx-pro-6000
  names: [rtx-pro-6000]
  migSlots: 4
  migMiB: [24576, 49152, 98304]
