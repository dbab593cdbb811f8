# A count that the vendor's own plugin serves goes to HAMi only on evidence, and only if it can run there.
define:
  - &t4 {hami-node: t4}
  - &dgx {labelled-node: dgx, count: 8, memory: 81559}
  - &root {privileged: true}
  - &chips '[{"id":"c0","count":4,"devmem":21527,"type":"Ascend310P","health":true},{"id":"c1","index":1,"count":4,"devmem":21527,"type":"Ascend310P","health":true}]'
  - &shared-310p {node: shared, allocatable: {huawei.com/Ascend310P: 8}, annotations: {hami.io/node-register-Ascend310P: *chips}}
  - &pairs '[{"id":"p0","count":4,"devmem":65536,"health":true},{"id":"p1","index":1,"count":4,"devmem":65536,"health":true},{"id":"p2","index":2,"count":4,"devmem":65536,"health":true}]'
  - &910c {node: c, allocatable: {huawei.com/Ascend910C: 12}, annotations: {hami.io/node-register-Ascend910C: *pairs}}
  - &both {hami-node: both, allocatable: {gpu: 20, hygon.com/dcunum: 4}, annotations: {hami.io/node-dcu-register: "DCU-0,4,32768,100,DCU-Z100,0,true:"}}

cases:
  a count that only stock nodes can hold is left to them:
    cluster: [*t4, *dgx]
    steps:
      - {pod: {gpu: 8}, charge: [8, 652472, 800], alone: true, placed: dgx, warns: [not sent to hami-scheduler]}
      - {pod: {gpu: 2}, charge: [2, 30720, 200], scheduler: hami-scheduler}
      - {pod: {gpu: 9}, refused: NeverFits, says: [pools]}

  so is one that HAMi's nodes would not take for another reason:
    cluster:
      - {hami-node: t4, allocatable: {gpu: 20, cpu: 4}}
      - {hami-node: closed, allocatable: {gpu: 20, cpu: 64}, taints: [{key: team, value: b, effect: NoSchedule}]}
      - {labelled-node: dgx, count: 8, allocatable: {cpu: 64, example.io/nic: 2}}
    steps:
      - {pod: {gpu: 1, cpu: 16}, alone: true, warns: [not sent to hami-scheduler]}
      - {pod: {gpu: 1, example.io/nic: 1}, alone: true, warns: [not sent to hami-scheduler]}
      - {pod: {gpu: 1, cpu: 16}, tolerations: [{key: team, operator: Exists}], scheduler: hami-scheduler}
      - {pod: {}, containers: [{limits: {gpu: 1}, securityContext: *root}], alone: true, warns: [is privileged]}
      - {pod: {gpu: 1}, annotations: {nvidia.com/use-gputype: A100}, alone: true, warns: [not sent to hami-scheduler]}

  with no stock node to go to, HAMi's rules hold:
    cluster: [*t4]
    steps:
      - {pod: {}, containers: [{limits: {gpu: 1}, securityContext: *root}], refused: PolicyViolation}
      - {pod: {gpu: 1, cpu: 1}, scheduler: hami-scheduler}

  a zero or an annotation is no evidence of HAMi:
    cluster: [*dgx]
    steps:
      - {pod: {gpu: 1, gpucores: 0, gpumem: 0}, charge: [1, 81559, 100], alone: true}
      - {pod: {gpumem: 0}, untouched: true}
      - {pod: {vgpu-memory: 0}, untouched: true}
      - {pod: {gpu: 1}, annotations: {nvidia.com/gpumem-percentage: 50}, charge: [1, 81559, 100], alone: true, warns: [applies to no container]}

  no vendor's stock pod is sent to a scheduler that is not there:
    config: {mode: warn}
    cluster:
      - node: everything
        allocatable:
          huawei.com/Ascend310P: 4
          metax-tech.com/gpu: 4
          enflame.com/gcu: 4
          kunlunxin.com/xpu: 4
          birentech.com/gpu: 4
          vastaitech.com/va: 4
          hygon.com/dcunum: 4
          mthreads.com/sgpu-core: 32
          mthreads.com/sgpu-memory: 192
        annotations: {hami.io/node-handshake-dcu: Requesting_2026-03-04 05:06:07}
    steps:
      - {pod: {huawei.com/Ascend310P: 2}, charge: [2, 43054, 200], alone: true}
      - {pod: {metax-tech.com/gpu: 2}, charge: [2, 131072, 200], alone: true}
      - {pod: {enflame.com/gcu: 1}, alone: true}
      - {pod: {kunlunxin.com/xpu: 1}, charge: [1, 98304, 100], alone: true}
      - {pod: {birentech.com/gpu: 1}, alone: true}
      - {pod: {vastaitech.com/va: 1}, alone: true}
      - {pod: {hygon.com/dcunum: 1}, alone: true}
      - {pod: {mthreads.com/sgpu-core: 4, mthreads.com/sgpu-memory: 12}, charge: [1, 6144, 4], alone: true}

  a stock pod is counted, but meets none of HAMi's checks:
    cluster: [{node: n1, allocatable: {enflame.com/gcu: 8, birentech.com/gpu: 8}}, {quota: {limits.birentech.com/gpu: 2}}]
    steps:
      - {pod: {}, containers: [{limits: {enflame.com/gcu: 1}, securityContext: *root}], alone: true}
      - {pod: {enflame.com/gcu: 1}, nodeName: n1, alone: true}
      - {pod: {enflame.com/gcu: 9}, alone: true}
      - {pod: {birentech.com/gpu: 2}, alone: true}
      - {pod: {birentech.com/gpu: 1}, refused: QuotaExceeded}

  the nodes that a pod selects decide whose it is:
    cluster: [*shared-310p, {node: stock, allocatable: {huawei.com/Ascend310P: 8}}]
    steps:
      - {pod: {huawei.com/Ascend310P: 1}, nodeSelector: {kubernetes.io/hostname: stock}, alone: true}
      - {pod: {huawei.com/Ascend310P: 1}, scheduler: hami-scheduler, limits: {huawei.com/Ascend310P-memory: 21527}}
      - {pod: {huawei.com/Ascend310P: 3}, alone: true, warns: [not sent to hami-scheduler]}
      - {pod: {huawei.com/Ascend310P: 1}, nodeName: shared, refused: PolicyViolation, says: [nodeName]}

  where nodes show nothing, a pool is the evidence:
    config: {pools: [{dialect: metax-gpu, memoryMiB: 65536, cards: 4, labels: {sharing: hami}}]}
    cluster: [{node: stock, allocatable: {metax-tech.com/gpu: 8}}]
    steps:
      - {pod: {metax-tech.com/gpu: 1}, nodeSelector: {sharing: hami}, scheduler: hami-scheduler}
      - {pod: {metax-tech.com/gpu: 1}, nodeSelector: {kubernetes.io/hostname: stock}, alone: true}

  a renamed count needs no evidence:
    config: {hami: {resources: {count: x.io/vgpu}}}
    steps: [{pod: {x.io/vgpu: 1}, scheduler: hami-scheduler, warns: [no known card matches]}]

  another scheduler's pod gets HAMi's prices, and none of its checks or edits:
    cluster: [*910c, {quota: {limits.huawei.com/Ascend910C-memory: 240000}}]
    steps:
      - {pod: {huawei.com/Ascend910C: 3}, schedulerName: volcano, charge: [3, 196608, 0], alone: true}
      - {pod: {huawei.com/Ascend910C: 1, huawei.com/Ascend910C-memory: 17000}, schedulerName: volcano, charge: [1, 32768, 0], alone: true}
      - {pod: {huawei.com/Ascend910C: 1, huawei.com/Ascend910C-memory: 1}, schedulerName: volcano, refused: QuotaExceeded, says: [requested 16384 MiB]}

  cores of 0 are the whole card to AMD:
    cluster: [{quota: {limits.amd.com/gpucores: 99}}]
    steps:
      - {pod: {amd.com/gpu: 1, amd.com/gpucores: 0}, refused: QuotaExceeded, says: [requested 100 cores]}
      - {pod: {amd.com/gpu: 1, amd.com/gpumem: 10, amd.com/gpucores: 0}, schedulerName: mine, refused: QuotaExceeded, says: [requested 100 cores]}

  a pod of two vendors pays for both:
    cluster: [*both, {quota: {gpugate.io/memory: 7000Mi, limits.hygon.com/dcumem: 2500}}]
    steps:
      - pod: {}
        containers: [{name: a, limits: {gpu: 1, gpumem: 3000}}, {name: b, limits: {hygon.com/dcunum: 1, hygon.com/dcumem: 2000}}]
        charge: [2, 5000, 100]
        scheduler: hami-scheduler
      - {pod: {gpu: 1, gpumem: 1, hygon.com/dcunum: 1, hygon.com/dcumem: 501}, refused: QuotaExceeded, says: [limits.hygon.com/dcumem]}
      - {pod: {gpu: 1, gpumem: 1901, hygon.com/dcunum: 1, hygon.com/dcumem: 100}, refused: QuotaExceeded, says: [requested 2001 MiB]}

  it is not routed for one vendor's sake if the other is not HAMi's:
    cluster: [{hami-node: t4, allocatable: {gpu: 20, metax-tech.com/gpu: 2}}]
    steps: [{pod: {gpu: 1, metax-tech.com/gpu: 1}, charge: [2, 80896, 200], alone: true}]

  a broken register loses only its own cards:
    cluster:
      - *t4
      - {hami-node: big, cards: [A100], allocatable: {gpu: 10, vgpu-number: 10}, annotations: {volcano.sh/node-vgpu-register: "GPU-0,10:"}}
    steps: [{pod: {gpu: 1, gpumem-percentage: 50}, charge: [1, 40960, 0]}]
