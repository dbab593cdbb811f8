# HAMi's other accelerators, with no node registered: checks, rewrites, prices and quota keys.

cases:
  Ascend memory rises to the next template:
    steps:
      - pod: {huawei.com/Ascend910B3: 1, huawei.com/Ascend910B3-memory: 3000}
        charge: [1, 16384, 0]
        limits: {huawei.com/Ascend910B3-memory: 16384}
        scheduler: hami-scheduler
        warns: [no known card matches]

  Ascend memory past the templates becomes the whole device, up to its capacity:
    steps:
      - pod: {huawei.com/Ascend310P: 1, huawei.com/Ascend310P-memory: 23000}
        charge: [1, 21527, 0]
        limits: {huawei.com/Ascend310P-memory: 21527}
        warns: [no known card matches]
      - {pod: {huawei.com/Ascend310P: 1, huawei.com/Ascend310P-memory: 24577}, refused: InvalidRequest, says: ["24576"]}

  several Ascend devices must be whole:
    steps:
      - {pod: {huawei.com/Ascend910B2: 2}, charge: [2, 131072, 0], limits: {huawei.com/Ascend910B2-memory: 65536}, warns: [no known card matches]}
      - {pod: {huawei.com/Ascend910B2: 2, huawei.com/Ascend910B2-memory: 8192}, refused: InvalidRequest, says: ["65536"]}

  the Ascend 910C comes in pairs:
    steps:
      - pod: {huawei.com/Ascend910C: 1}
        charge: [2, 131072, 0]
        limits: {huawei.com/Ascend910C: 2, huawei.com/Ascend910C-memory: 65536}
        warns: [no known card matches]
      # HAMi's webhook would refuse a pair of slices that it had not made itself.
      - pod: {huawei.com/Ascend910C: 1, huawei.com/Ascend910C-memory: 20000}
        charge: [1, 32768, 0]
        limits: {huawei.com/Ascend910C: 1, huawei.com/Ascend910C-memory: 32768}
        warns: [no known card matches]
      - {pod: {huawei.com/Ascend910C: 2, huawei.com/Ascend910C-memory: 32768}, charge: [2, 65536, 0], warns: [no known card matches]}
      - {pod: {huawei.com/Ascend910C: 3}, refused: InvalidRequest, says: [pairs]}

  Ascend cores need soft mode:
    steps:
      - pod: {huawei.com/Ascend910B4: 1, huawei.com/Ascend910B4-memory: 5000, huawei.com/Ascend910B4-core: 30}
        refused: InvalidRequest
        says: [huawei.com/vnpu-mode]
      - pod: &soft {huawei.com/Ascend910B4: 2, huawei.com/Ascend910B4-memory: 5000, huawei.com/Ascend910B4-core: 30}
        warns: [no known card matches]
        annotations: {huawei.com/vnpu-mode: hami-core}
        charge: [2, 10000, 60]
        limits: *soft

  Mthreads has a list of sizes:
    steps:
      - {pod: {mthreads.com/vgpu: 1, mthreads.com/sgpu-memory: 12}, refused: InvalidRequest, says: ["16", "96"]}

  Mthreads with no memory is whole cards, written as totals:
    steps:
      - pod: {mthreads.com/vgpu: 1, mthreads.com/sgpu-core: 4}
        charge: [1, 49152, 16]
        limits: {mthreads.com/sgpu-memory: 96, mthreads.com/sgpu-core: 16}
        annotated: {mthreads.com/request-gpu-num: null}
        warns: [no known card matches]
      - pod: {mthreads.com/vgpu: 3}
        charge: [3, 147456, 48]
        limits: {mthreads.com/sgpu-memory: 288, mthreads.com/sgpu-core: 48}
        annotated: {mthreads.com/request-gpu-num: "3"}
        warns: [no known card matches]

  Iluvatar's core total is counted once:
    steps:
      - pod: {iluvatar.ai/BI-V150-vgpu: 2, iluvatar.ai/BI-V150.vMem: 32}
        charge: [2, 16384, 200]
        limits: {iluvatar.ai/BI-V150.vCore: 200, iluvatar.ai/BI-V150.vMem: 32}
        env: {SOL_CONTINER_NAME: main}
        warns: [no known card matches]

  Cambricon counts in 256 MiB and defaults to all cores:
    steps:
      - pod: {cambricon.com/vmlu: 1, cambricon.com/mlu.smlu.vmemory: 24}
        charge: [1, 6144, 100]
        limits: {cambricon.com/mlu.smlu.vmemory: 24, cambricon.com/mlu.smlu.vcore: null}
        warns: [no known card matches]

  Hygon's memory key is multiplied by the count:
    cluster: [{quota: {limits.hygon.com/dcumem: 3000}}]
    steps:
      - {pod: {hygon.com/dcunum: 2, hygon.com/dcumem: 2000, hygon.com/dcucores: 10}, refused: QuotaExceeded, says: [4000 MiB], warns: [no known card matches]}

  AMD cores are 1 to 100, and 100 when left out:
    steps:
      - {pod: {amd.com/gpu: 1, amd.com/gpucores: 0}, schedulerName: hami-scheduler, refused: InvalidRequest, says: ["100"]}
      - {pod: {amd.com/gpu: 2, amd.com/gpumem: 12000}, charge: [2, 24000, 200], limits: {amd.com/gpucores: null}, scheduler: hami-scheduler, warns: [no known card matches]}

  Metax memory and its quota are in GiB:
    cluster: [{quota: {limits.metax-tech.com/vmemory: 12}}]
    steps:
      - pod: {metax-tech.com/sgpu: 2, metax-tech.com/vmemory: 6, metax-tech.com/vcore: 40}
        charge: [2, 12288, 80]
        annotated: {metax-tech.com/sgpu-qos-policy: best-effort}
        warns: [no known card matches]
      - {pod: {metax-tech.com/sgpu: 1, metax-tech.com/vmemory: 1, metax-tech.com/vcore: 1}, refused: QuotaExceeded, warns: [no known card matches]}

  Metax reads a suffix as bytes itself:
    steps:
      - pod: {metax-tech.com/sgpu: 1, metax-tech.com/vmemory: 1536Mi}
        charge: [1, 1536, 100]
        limits: {metax-tech.com/vmemory: 1536Mi}
        warns: [no known card matches]

  Kunlun rounds to a quarter, a half or a whole card:
    steps:
      - pod: {kunlunxin.com/vxpu: 2, kunlunxin.com/vxpu-memory: 30000}
        charge: [2, 98304, 100]
        limits: {kunlunxin.com/vxpu-memory: 49152}
        warns: [no known card matches]

  Enflame cores end at 100:
    steps:
      - {pod: {enflame.com/gcu-memory: 10240, enflame.com/gcu-core: 101}, refused: InvalidRequest, says: ["100"]}

  NeuronCores are one or an even number:
    steps:
      - {pod: {aws.amazon.com/neuroncore: 3}, schedulerName: hami-scheduler, refused: InvalidRequest}
      - {pod: {aws.amazon.com/neuroncore: 6}, schedulerName: hami-scheduler, charge: [3, 98304, 6], limits: {aws.amazon.com/neuron: null}, warns: [no known card matches]}
