"""Seeded random fleets and pods. A machine knows its hardware, whatever its node tells gpugate."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import Any

from support import objects
from support.objects import Object

GPU, SHARED, SLICE = "nvidia.com/gpu", "nvidia.com/gpu.shared", "nvidia.com/mig-2g.10gb"
VGPU, NPU, AMD = "volcano.sh/vgpu-number", "huawei.com/Ascend310P", "amd.com/gpu"
HAMI, VOLCANO, KAI, DEFAULT = "hami-scheduler", "volcano", "kai-scheduler", "default-scheduler"
NPU_MIB = 21527
# MiB, cores, and the start and size of each place on the card.
A100_SLICES = {
    "1g.5gb": (4864, 15, [(start, 1) for start in range(7)]),
    "2g.10gb": (9856, 29, [(0, 2), (2, 2), (4, 2)]),
    "3g.20gb": (19968, 43, [(0, 4), (4, 4)]),
    "7g.40gb": (40192, 100, [(0, 8)]),
}


@dataclass(frozen=True)
class Machine:
    node: Object
    resource: str
    devices: int  # what a stock plugin hands out, or the cards of a sharing one
    mib: int  # of each
    cores: int = 100
    scheduler: str | None = None  # the only one whose pods its plugin starts
    model: str = ""
    cut_on_demand: bool = False
    is_plain: bool = False  # whole, labelled cards, which KAI can share

    @property
    def name(self) -> str:
        return str(self.node["metadata"]["name"])


def _cards(random: Random) -> tuple[str, int]:
    return random.choice(["T4", "A10", "A100-40", "A100"]), random.choice([1, 2, 4, 8])


def hami(name: str, random: Random) -> Machine:
    card, count = _cards(random)
    model, mib = objects.CARDS[card]
    return Machine(objects.hami_node(name, [card] * count), GPU, count, mib, scheduler=HAMI, model=model)


def hami_mig(name: str, random: Random) -> Machine:
    profiles = [
        {"name": size, "memoryMB": mib, "core": cores, "sliceCount": int(size[0])}
        | {"placements": [{"start": start, "size": width} for start, width in places]}
        for size, (mib, cores, places) in A100_SLICES.items()
    ]
    cards = [{"model": "A100-40", "count": 7, "mode": "mig", "migProfiles": profiles}] * random.choice([1, 2])
    model, mib = objects.CARDS["A100-40"]
    return Machine(
        objects.hami_node(name, cards), GPU, len(cards), mib, scheduler=HAMI, model=model, cut_on_demand=True
    )


def volcano(name: str, random: Random) -> Machine:
    card, count = _cards(random)
    model, mib = objects.CARDS[card]
    return Machine(objects.volcano_node(name, [card] * count), VGPU, count, mib, scheduler=VOLCANO, model=model)


def _discovered(name: str, card: str, count: int, offered: Object, **labels: Any) -> Object:
    model, mib = objects.CARDS[card]
    said = {"product": model.replace(" ", "-")} | labels
    return objects.labelled_node(name, count, mib, {f"{GPU}.{key}": text for key, text in said.items()}, offered)


def stock(name: str, random: Random) -> Machine:
    card, count = _cards(random)
    return Machine(_discovered(name, card, count, {}), GPU, count, objects.CARDS[card][1], is_plain=True)


def cloud(name: str, random: Random) -> Machine:
    labels, mib = random.choice(
        [
            ({"cloud.google.com/gke-accelerator": "nvidia-l4"}, 23034),
            ({"karpenter.k8s.aws/instance-gpu-name": "a100", "karpenter.k8s.aws/instance-gpu-memory": "40960"}, 40960),
            ({"node.kubernetes.io/instance-type": "Standard_NC64as_T4_v3"}, 15360),
        ]
    )
    count = random.choice([1, 4])
    return Machine(objects.node(name, {GPU: count}, labels), GPU, count, mib)


def unlabelled(name: str, random: Random) -> Machine:
    count = random.choice([2, 8])
    return Machine(objects.node(name, {GPU: count}), GPU, count, 143771)


def replicated(name: str, random: Random) -> Machine:
    card, count = _cards(random)
    replicas, resource = random.choice([2, 3, 7]), random.choice([GPU, SHARED])
    node = _discovered(name, card, count, {GPU: 0} | {resource: count * replicas}, replicas=replicas)
    return Machine(node, resource, count * replicas, ceil(objects.CARDS[card][1] / replicas), ceil(100 / replicas))


def sliced(name: str, random: Random) -> Machine:
    """One A100 in three slices, under either strategy."""
    mib, cores, _ = A100_SLICES["2g.10gb"]
    if random.random() < 0.5:
        node = _discovered(name, "A100-40", 3, {}, product="NVIDIA-A100-SXM4-40GB-MIG-2g.10gb", memory=mib)
        return Machine(node, GPU, 3, mib, cores)
    node = _discovered(name, "A100-40", 1, {GPU: 0, SLICE: 3})
    node["metadata"]["labels"] |= {"nvidia.com/mig.strategy": "mixed", f"{SLICE}.memory": str(mib)}
    return Machine(node, SLICE, 3, mib, cores)


def ascend(name: str, random: Random) -> Machine:
    count = random.choice([2, 4])
    if random.random() < 0.5:
        return Machine(objects.node(name, {NPU: count}), NPU, count, NPU_MIB)
    chip = {"count": 7, "devmem": NPU_MIB, "devcore": 8, "type": "Ascend310P", "health": True}
    chips = [chip | {"id": f"{name}-{index}", "index": index} for index in range(count)]
    register = {"hami.io/node-register-Ascend310P": json.dumps(chips)}
    return Machine(objects.node(name, {NPU: 7 * count}, None, register), NPU, count, NPU_MIB, scheduler=HAMI)


def amd(name: str, random: Random) -> Machine:
    count = random.choice([1, 8])
    return Machine(objects.node(name, {AMD: count}, {"amd.com/gpu.vram": "192G"}), AMD, count, 196608)


Maker = Callable[[str, Random], Machine]
EVERY_KIND: Sequence[Maker] = (
    hami,
    hami,
    hami_mig,
    volcano,
    stock,
    stock,
    cloud,
    unlabelled,
    replicated,
    sliced,
    ascend,
    amd,
)


def random_fleet(random: Random, kinds: Sequence[Maker] = EVERY_KIND, prefix: str = "node") -> list[Machine]:
    fleet = [random.choice(kinds)(f"{prefix}-{index}", random) for index in range(random.randint(2, 6))]
    for machine in fleet:
        machine.node["metadata"]["labels"]["zone"] = random.choice("ab")
        if random.random() < 0.15:
            machine.node["spec"]["taints"] = [{"key": "reserved", "effect": "NoSchedule"}]
    return fleet


def _count(random: Random) -> int:
    return random.choice([1, 1, 1, 2, 2, 3, 4, 8])


def _share(random: Random, memory: str, cores: str) -> Object:
    size = random.choice(
        [{}, {f"{memory}-percentage": random.randint(1, 100)}, *[{memory: random.randint(1, 45) * 997}] * 3]
    )
    return size | random.choice([{}, {}, {cores: random.choice([10, 35, 60, 100])}])


def _pod(name: str, random: Random, limits: Object, schedulers: Sequence[str], **options: Any) -> Object:
    if random.random() < 0.25:
        options["nodeSelector"] = {"zone": random.choice("ab")}
    if random.random() < 0.3:
        options["tolerations"] = [{"key": "reserved", "operator": "Exists"}]
    return objects.pod(name, limits, schedulerName=random.choice(schedulers), **options)


def whole_pod(name: str, random: Random, schedulers: Sequence[str] = (DEFAULT,)) -> Object:
    limits = {random.choice([GPU] * 6 + [SHARED, SLICE]): _count(random)}
    pod = _pod(name, random, limits, schedulers)
    if random.random() < 0.15:
        pod["spec"]["containers"][0]["securityContext"] = {"privileged": True}
    return pod


def hami_pod(name: str, random: Random) -> Object:
    limits = {GPU: _count(random)} | _share(random, "nvidia.com/gpumem", "nvidia.com/gpucores")
    wishes = {"nvidia.com/use-gputype": random.choice(["T4", "A100"])} if random.random() < 0.15 else {}
    return _pod(name, random, limits, [HAMI, DEFAULT], annotations=wishes)


def volcano_pod(name: str, random: Random) -> Object:
    limits = {VGPU: _count(random)} | _share(random, "volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores")
    return _pod(name, random, limits, [VOLCANO, VOLCANO, DEFAULT])


def kai_pod(name: str, random: Random) -> Object:
    size = random.choice([{"gpu-fraction": random.randint(1, 99) / 100}, {"gpu-memory": random.randint(1, 45) * 997}])
    return _pod(name, random, {}, [KAI], annotations=size | {"gpu-fraction-num-devices": random.choice([1, 1, 2, 4])})


def npu_pod(name: str, random: Random) -> Object:
    part = {NPU: 1, f"{NPU}-memory": random.randint(1, 20) * 997}
    return _pod(name, random, random.choice([{NPU: _count(random)}, part]), [DEFAULT, DEFAULT, HAMI])


def amd_pod(name: str, random: Random) -> Object:
    return _pod(name, random, {AMD: _count(random)} | random.choice([{}, {"amd.com/gpucores": 0}]), [DEFAULT])


def random_pod(name: str, random: Random) -> Object:
    if random.random() < 0.4:
        return whole_pod(name, random, [DEFAULT, DEFAULT, DEFAULT, VOLCANO, KAI])
    return random.choice([hami_pod, hami_pod, volcano_pod, kai_pod, npu_pod, amd_pod])(name, random)
