"""What a scheduler sets aside for a pod of one container on an empty machine. It shares no code with gpugate."""

from decimal import Decimal
from typing import NamedTuple

from support.cases import quantity
from support.fleets import A100_SLICES, DEFAULT, GPU, HAMI, KAI, NPU, NPU_MIB, VGPU, Machine
from support.objects import Object

NPU_TEMPLATES = (3072, 6144, 12288, NPU_MIB)


class SetAside(NamedTuple):
    devices: int
    mib: int
    cores: int


def _limits(pod: Object) -> dict[str, int]:
    """A limit of 0 fits on any node."""
    limits = pod["spec"]["containers"][0]["resources"].get("limits", {})
    return {name: int(quantity(text)) for name, text in limits.items() if quantity(text)}


def _may_go_to(pod: Object, machine: Machine) -> bool:
    is_tolerated = not machine.node["spec"].get("taints") or bool(pod["spec"].get("tolerations"))
    return is_tolerated and pod["spec"].get("nodeSelector", {}).items() <= machine.node["metadata"]["labels"].items()


def _from_stock(pod: Object, machine: Machine) -> SetAside | None:
    limits = _limits(pod)
    count = limits.pop(machine.resource, 0)
    if limits or not 0 < count <= machine.devices:
        return None
    return SetAside(count, count * machine.mib, count * machine.cores)


def _kai_share(annotations: Object, machine: Machine) -> SetAside | None:
    card = machine.mib - machine.mib % 100
    mib = int(annotations.get("gpu-memory", 0)) or int(Decimal(annotations["gpu-fraction"]) * card)
    count = int(annotations["gpu-fraction-num-devices"])
    return SetAside(count, count * mib, 0) if mib <= card and count <= machine.devices else None


def _shared(pod: Object, machine: Machine) -> SetAside | None:
    limits = _limits(pod)
    memory = {GPU: "nvidia.com/gpumem", VGPU: "volcano.sh/vgpu-memory", NPU: f"{NPU}-memory"}[machine.resource]
    count = limits.pop(machine.resource, 0)
    # No Volcano node offers its percentage, so that one stays in `limits`.
    percent = limits.pop("nvidia.com/gpumem-percentage", 100)
    mib = limits.pop(memory, 0) or machine.mib * percent // 100
    cores = limits.pop("nvidia.com/gpucores", 0) + limits.pop("volcano.sh/vgpu-cores", 0)
    most = machine.devices
    if machine.resource == NPU:
        mib = next(size for size in NPU_TEMPLATES if size >= mib)
    if machine.cut_on_demand:
        mib, cores, places = next((size for size in A100_SLICES.values() if size[0] >= mib), (0, 0, []))
        most *= len(places)
    wish = pod["metadata"].get("annotations", {}).get("nvidia.com/use-gputype", "")
    if limits or wish not in machine.model or mib > machine.mib or not 0 < count <= most:
        return None
    return SetAside(count, count * mib, count * cores)


def set_aside(pod: Object, machine: Machine) -> SetAside | None:
    """None if the pod could never start there."""
    scheduler = pod["spec"].get("schedulerName", DEFAULT)
    annotations = pod["metadata"].get("annotations", {})
    if not _may_go_to(pod, machine):
        return None
    if machine.scheduler:
        return _shared(pod, machine) if scheduler == machine.scheduler else None
    if "gpu-fraction-num-devices" in annotations:
        return _kai_share(annotations, machine) if scheduler == KAI and machine.is_plain else None
    return None if scheduler == HAMI else _from_stock(pod, machine)
