# HAMi's other accelerators, with their nodes: whole-device prices, never-fits, routing and units.
define:
  - &hygon
    node: dcu
    allocatable: {hygon.com/dcunum: 8}
    annotations: {hami.io/node-dcu-register: "DCU-0,4,32768,100,DCU-Z100,0,true:DCU-1,4,32768,100,DCU-Z100,0,true:"}
  - &enflame
    node: gcu
    allocatable: {enflame.com/drs-gcu: 6}
    annotations:
      enflame.com/gcu-drs-capacity: >-
        {"devices": [{"index": "0", "minor": "0", "capacity": 6}], "profiles": {"1g.6gb": "0", "3g.20gb": "1", "6g.40gb": "2"}}
  - &two-cards >-
    [{"id": "a", "count": 4, "devmem": 65536, "devcore": 304, "type": "Card", "health": true},
    {"id": "b", "index": 1, "count": 4, "devmem": 65536, "devcore": 304, "type": "Card", "health": true}]
  - &neuron {node: inf, allocatable: {aws.amazon.com/neuron: 4, aws.amazon.com/neuroncore: 8}}

cases:
  Hygon with no memory is whole cards:
    cluster: [*hygon]
    steps:
      - {pod: {hygon.com/dcunum: 2, hygon.com/dcucores: 30}, charge: [2, 65536, 60], limits: {hygon.com/dcumem: null}, placed: null}
      - {pod: {hygon.com/dcunum: 3, hygon.com/dcumem: 100}, refused: NeverFits}
      - {pod: {hygon.com/dcunum: 1, hygon.com/dcumem: 32769}, refused: NeverFits, says: ["32768"]}
      - {pod: {hygon.com/dcunum: 2, hygon.com/dcumem: 1}, annotations: {hygon.com/nouse-gpuuuid: DCU-0}, refused: NeverFits}

  omitted or oversized memory is never free:
    cluster: [{quota: {gpugate.io/memory: 8Gi}}]
    steps:
      - {pod: {hygon.com/dcunum: 1}, refused: UnknownCardSize}
      - {pod: {cambricon.com/vmlu: 1, cambricon.com/mlu.smlu.vmemory: 0}, refused: UnknownCardSize}
      - {pod: {hygon.com/dcunum: 1, hygon.com/dcumem: 16Gi}, refused: QuotaExceeded, says: [16384 MiB], warns: [changed to 16384, no known card matches]}
      - {pod: {hygon.com/dcunum: 1, hygon.com/dcumem: 4294967296}, refused: InvalidRequest}
      - pod: {huawei.com/Ascend910B4: 1, huawei.com/Ascend910B4-memory: 0}
        annotations: {huawei.com/vnpu-mode: hami-core}
        refused: QuotaExceeded
        says: [32768 MiB]
        warns: [no known card matches]

  an Enflame slice is priced from the node's table:
    cluster: [*enflame]
    steps:
      - {pod: {enflame.com/drs-gcu: 3}, charge: [1, 20480, 50], limits: {enflame.com/drs-gcu: 3}, scheduler: hami-scheduler}
      - {pod: {enflame.com/gcu-memory: 10240}, charge: [1, 20480, 50], limits: {enflame.com/drs-gcu: null}}
      - {pod: {enflame.com/gcu-memory: 6}, charge: [1, 6144, 17]}
      - {pod: {enflame.com/gcu-core: 60}, charge: [1, 40960, 100]}
      - {pod: {enflame.com/drs-gcu: 2}, refused: NeverFits}

  Biren and Vastai have counts only:
    cluster:
      - {node: biren, allocatable: {birentech.com/gpu: 8}, annotations: {hami.io/node-biren-register: *two-cards}}
      - {node: vastai, allocatable: {vastaitech.com/va: 8}, annotations: {hami.io/node-va-register: *two-cards}}
    steps:
      - {pod: {birentech.com/gpu: 2}, charge: [2, 131072, 0], limits: {birentech.com/gpu: 2}, scheduler: hami-scheduler}
      - {pod: {vastaitech.com/va: 1}, charge: [1, 65536, 0], scheduler: hami-scheduler}
      - {pod: {vastaitech.com/va: 3}, refused: NeverFits}

  cards counted from a node's resources:
    cluster:
      - {node: mlu, allocatable: {cambricon.com/vmlu: 20, cambricon.com/mlu.smlu.vcore: 200, cambricon.com/mlu.smlu.vmemory: 192}}
      - {node: mtt, allocatable: {mthreads.com/vgpu: 200, mthreads.com/sgpu-core: 32, mthreads.com/sgpu-memory: 192}}
      - {node: xpu, allocatable: {kunlunxin.com/xpu: 8}}
      - {node: metax, allocatable: {metax-tech.com/gpu: 4}}
    steps:
      - {pod: {cambricon.com/vmlu: 2}, charge: [2, 49152, 200]}
      - {pod: {cambricon.com/vmlu: 3}, refused: NeverFits}
      - {pod: {mthreads.com/vgpu: 2}, charge: [2, 98304, 32]}
      - {pod: {mthreads.com/vgpu: 3}, refused: NeverFits}
      - {pod: {kunlunxin.com/xpu: 2}, charge: [2, 196608, 200]}
      - {pod: {metax-tech.com/gpu: 1}, charge: [1, 65536, 100]}

  Metax and Iluvatar registers:
    cluster:
      - node: metax
        allocatable: {metax-tech.com/sgpu: 16}
        annotations:
          metax-tech.com/node-gpu-devices: >-
            [{"uuid": "m0", "model": "C500", "totalDevCount": 16, "totalVRam": 65536, "totalCompute": 100, "healthy": true}]
      - node: iluvatar
        allocatable: {iluvatar.ai/MR-V100-vgpu: 10}
        annotations: {hami.io/node-MR-V100-register: "i0,10,32768,100,MR-V100,0,true:"}
    steps:
      - {pod: {metax-tech.com/sgpu: 1}, charge: [1, 65536, 100]}
      - {pod: {iluvatar.ai/MR-V100-vgpu: 1}, charge: [1, 32768, 0]}

  Metax classes and QoS policies:
    steps:
      - {pod: &metax {metax-tech.com/sgpu: 1, metax-tech.com/vmemory: 4}, annotations: {metax-tech.com/sgpu-app-class: batch}, refused: InvalidRequest, says: [online, offline]}
      - {pod: {<<: *metax, metax-tech.com/sgpu: 2}, annotations: {metax-tech.com/sgpu-app-class: offline}, refused: InvalidRequest}
      - {pod: *metax, annotations: {metax-tech.com/sgpu-qos-policy: fair}, refused: InvalidRequest, says: [fixed-share]}
      - {pod: *metax, annotations: &burst {metax-tech.com/sgpu-qos-policy: burst-share}, annotated: *burst, warns: [no known card matches]}
      - {pod: *metax, annotations: {metax-tech.com/sgpu-app-class: online}, annotated: {metax-tech.com/sgpu-qos-policy: null}, warns: [no known card matches]}

  a count that also works without HAMi is left as it is:
    cluster: [{node: stock, allocatable: {amd.com/gpu: 8}}, *neuron]
    steps:
      - {pod: {amd.com/gpu: 1}, alone: true}
      - {pod: {aws.amazon.com/neuron: 1}, alone: true}
      - {pod: {aws.amazon.com/neuroncore: 3}, alone: true}

  HAMi's register is the evidence that routes it:
    cluster:
      - {node: shared, allocatable: {amd.com/gpu: 8}, annotations: {hami.io/node-amd-register: *two-cards}}
      - {node: stock, allocatable: {amd.com/gpu: 8}}
    steps:
      - {pod: {amd.com/gpu: 1}, charge: [1, 65536, 100], scheduler: hami-scheduler}
      - {pod: {amd.com/gpu: 1}, nodeSelector: {kubernetes.io/hostname: stock}, alone: true}

  a Neuron device is two NeuronCores:
    cluster: [*neuron, {quota: {limits.aws.amazon.com/neuroncore: 5}}]
    steps:
      - {pod: {aws.amazon.com/neuron: 2}, schedulerName: hami-scheduler, charge: [2, 65536, 4]}
      - {pod: {aws.amazon.com/neuroncore: 2}, schedulerName: hami-scheduler, refused: QuotaExceeded}
      - {pod: {aws.amazon.com/neuroncore: 1}, schedulerName: hami-scheduler, charge: [1, 16384, 1]}

  a vendor's keys are in its own units:
    cluster: [{quota: {limits.mthreads.com/sgpu-memory: 40, limits.mthreads.com/sgpu-core: 10}}]
    steps:
      - {pod: {mthreads.com/vgpu: 1, mthreads.com/sgpu-memory: 32, mthreads.com/sgpu-core: 8}, charge: [1, 16384, 8], warns: [no known card matches]}
      - {pod: {mthreads.com/vgpu: 1, mthreads.com/sgpu-memory: 16}, refused: QuotaExceeded, says: [limit 20480 MiB], warns: [no known card matches]}
      - {pod: {mthreads.com/vgpu: 1, mthreads.com/sgpu-memory: 8, mthreads.com/sgpu-core: 3}, refused: QuotaExceeded, says: [sgpu-core], warns: [no known card matches]}
      - {pod: {mthreads.com/vgpu: 1, mthreads.com/sgpu-memory: 8, mthreads.com/sgpu-core: 2}, warns: [no known card matches]}

  the common core key is in percent, whatever the vendor's unit:
    cluster: [{quota: {gpugate.io/cores: 100}}]
    steps:
      - {pod: &half-card {mthreads.com/vgpu: 1, mthreads.com/sgpu-memory: 8, mthreads.com/sgpu-core: 8}, warns: [no known card matches]}
      - {pod: *half-card, warns: [no known card matches]}
      - {pod: *half-card, refused: QuotaExceeded, warns: [no known card matches]}

  the common memory key counts every vendor, and NVIDIA's key none:
    cluster: [{quota: {gpugate.io/memory: 20Gi, gpumem: 0}}]
    steps:
      - {pod: {huawei.com/Ascend910B3: 1, huawei.com/Ascend910B3-memory: 16384}, warns: [no known card matches]}
      - {pod: {cambricon.com/vmlu: 1, cambricon.com/mlu.smlu.vmemory: 16}, warns: [no known card matches]}
      - {pod: {hygon.com/dcunum: 1, hygon.com/dcumem: 1}, refused: QuotaExceeded, says: [used 20480 MiB], warns: [no known card matches]}

  HAMi's policy and scheduler name hold for its vendors:
    config: {hami: {schedulerName: sharing}}
    cluster: [*hygon]
    steps:
      - {pod: &dcu {hygon.com/dcunum: 1, hygon.com/dcumem: 100}, scheduler: sharing}
      - {pod: *dcu, nodeName: dcu, refused: PolicyViolation}
      - {pod: {}, containers: [{limits: *dcu, securityContext: {privileged: true}}], refused: PolicyViolation}

  an accelerator that only the configuration knows:
    config:
      profiles:
        acme:
          resources: {count: acme.example/npu, memory: acme.example/npu-memory, cores: acme.example/npu-cores}
          memoryUnitMiB: 256
          inventory: {format: json, annotation: acme.example/register}
          rules: [{round: {value: memory, sizes: [8, 32], largest: 256}}]
    cluster:
      - {node: acme, allocatable: {acme.example/npu: 8}, annotations: {acme.example/register: *two-cards}}
      - {quota: {limits.acme.example/npu-memory: 64}}
    steps:
      - {pod: {acme.example/npu: 2, acme.example/npu-memory: 9}, charge: [2, 16384, 0], limits: {acme.example/npu-memory: 32}}
      - {pod: {acme.example/npu: 1}, refused: QuotaExceeded, says: [requested 65536 MiB]}
      - {pod: {acme.example/npu: 3}, refused: NeverFits}
