"""Generates a cluster of HAMi nodes, running pods and quotas, the same each time, at any size."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from support import lifelike, objects
from support.lifelike import encode
from support.objects import Object

CARDS_PER_NODE = 8
POOL_LABEL = "example.com/pool"
MEMORY_KEY = "limits.nvidia.com/gpumem"
# Never reached, so that every review takes the whole path.
ROOMY_LIMITS = {"gpumem": 500_000_000, "gpucores": 5_000_000}

_MODELS = {
    "NVIDIA-Tesla T4": 15360,
    "NVIDIA A10": 23028,
    "NVIDIA A100-SXM4-80GB": 81920,
    "NVIDIA L40S": 46068,
    "NVIDIA-Tesla V100-SXM2-32GB": 32768,
    "NVIDIA L4": 23034,
    "NVIDIA A30": 24576,
    "NVIDIA A100-SXM4-40GB": 40960,
    "NVIDIA H100 80GB HBM3": 81559,
    "NVIDIA H200": 143771,
}
_OBJECTS_PER_FILE = 2000


class Shape(NamedTuple):
    model: str
    memory: int
    slots: int


SHAPES = [Shape(model, memory, slots) for slots in (10, 20) for model, memory in _MODELS.items()]


class Entry(NamedTuple):
    """One object. Its JSON is made on demand, since all of a large cluster's would take a gigabyte."""

    kind: str
    namespace: str
    name: str
    render: Callable[[], bytes]


def entry_of(document: Object) -> Entry:
    metadata, text = document["metadata"], encode(document)
    return Entry(document["kind"], metadata.get("namespace", ""), metadata["name"], lambda: text)


def uid(family: int, index: int) -> str:
    return f"{family:08x}-0000-4000-8000-{index:012x}"


def namespace_name(index: int) -> str:
    return f"team-{index:04}"


def node_name(index: int) -> str:
    return f"gpu-{index:05}"


def pool_name(node_index: int) -> str:
    return f"pool-{node_index % len(SHAPES):02}"


def _shape(node_index: int) -> Shape:
    return SHAPES[node_index % len(SHAPES)]


def card_id(node_index: int, card: int) -> str:
    return f"GPU-{uid(node_index, card)}"


def _with_identity(document: Object, identity: str) -> Object:
    """Kind and API version come first, where the stand-in expects them."""
    metadata = document["metadata"] | {"uid": identity, "resourceVersion": "1"}
    return {"kind": document["kind"], "apiVersion": "v1"} | document | {"metadata": metadata}


def node(index: int, heartbeat: str = lifelike.CREATED) -> Object:
    shape = _shape(index)
    cards = [
        {"id": card_id(index, card), "type": shape.model, "devmem": shape.memory, "count": shape.slots}
        | {"numa": 2 * card // CARDS_PER_NODE}
        for card in range(CARDS_PER_NODE)
    ]
    labels = {
        POOL_LABEL: pool_name(index),
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
        "topology.kubernetes.io/zone": f"zone-{index % 3}",
    }
    allocatable = {"cpu": 96, "memory": "768Gi", "pods": 110, "gpu": shape.slots * CARDS_PER_NODE}
    bare = objects.hami_node(node_name(index), cards, labels, allocatable=allocatable)
    return _with_identity(lifelike.reporting(bare, heartbeat), uid(1, index))


@functools.cache
def _pod_template(with_gpu: bool) -> bytes:
    """Filling in text is a hundred times faster than building and encoding each pod."""
    limits = {"gpu": 1, "gpumem": "%(memory)d", "gpucores": "%(cores)d"} if with_gpu else None
    scheduler = "hami-scheduler" if with_gpu else "default-scheduler"
    allocation = {
        "hami.io/bind-phase": "success",
        "hami.io/vgpu-node": "%(node)s",
        "hami.io/vgpu-devices-allocated": "%(card)s,NVIDIA,%(memory)d,%(cores)d:;",
    }
    pod = lifelike.manifest("%(name)s", "%(namespace)s", limits, nodeName="%(node)s", schedulerName=scheduler)
    stored = lifelike.running(lifelike.created(pod, ""), allocation if with_gpu else {})
    return encode(_with_identity(stored, "%(uid)s"))


@dataclass(frozen=True)
class Cluster:
    """Each namespace has one quota. GPU pods take a card each: a quarter of it, or all of it if `full`."""

    nodes: int
    pods: int
    gpu_pods: int
    quotas: int
    full: bool = False

    def entries(self) -> Iterator[Entry]:
        return itertools.chain(self.surroundings(), self.pod_entries(range(self.pods)))

    def surroundings(self) -> Iterator[Entry]:
        """Everything but the pods."""
        for index in range(self.quotas):
            name = namespace_name(index)
            yield entry_of(_with_identity(objects.namespace(name), uid(2, index)))
            yield entry_of(_with_identity(objects.quota("gpus", ROOMY_LIMITS, name), uid(3, index)))
        yield from (entry_of(node(index)) for index in range(self.nodes))

    def pod_entries(self, indexes: range) -> Iterator[Entry]:
        """The first `gpu_pods` indexes are the pods with GPUs."""
        for index in indexes:
            yield Entry("Pod", *self._pod_key(index), functools.partial(self._render_pod, index))

    def memory_used(self) -> dict[str, int]:
        """MiB by namespace: what gpugate must find."""
        used: Counter[str] = Counter()
        for index in range(self.gpu_pods):
            used[self._pod_key(index)[0]] += self._memory_of(index)
        return dict(used)

    def _pod_key(self, index: int) -> tuple[str, str]:
        return namespace_name(index % self.quotas), f"summarizer-58c4b7d9f6-{index:06}"

    def _node_of(self, index: int) -> int:
        return index // CARDS_PER_NODE % self.nodes

    def _memory_of(self, index: int) -> int:
        return _shape(self._node_of(index)).memory // (1 if self.full else 4)

    def _render_pod(self, index: int) -> bytes:
        namespace, name = self._pod_key(index)
        return _pod_template(index < self.gpu_pods) % {
            b"name": name.encode(),
            b"namespace": namespace.encode(),
            b"uid": uid(4, index).encode(),
            b"node": node_name(self._node_of(index)).encode(),
            b"card": card_id(self._node_of(index), index % CARDS_PER_NODE).encode(),
            b"memory": self._memory_of(index),
            b"cores": 100 if self.full else 20,
        }


def scaled(nodes: int) -> Cluster:
    """A cluster in the proportions of the largest: 5,000 nodes, 150,000 pods, one on each card, and 1,000 quotas."""
    return Cluster(nodes, pods=30 * nodes, gpu_pods=CARDS_PER_NODE * nodes, quotas=max(1, nodes // 5))


def write_files(folder: Path, entries: Iterator[Entry]) -> Path:
    """A folder for `--cluster`. The Lists are short because each file is read whole."""
    folder.mkdir(parents=True)
    for number in itertools.count():
        items = [entry.render() for entry in itertools.islice(entries, _OBJECTS_PER_FILE)]
        if not items:
            break
        (folder / f"{number:04}.json").write_bytes(b'{"apiVersion":"v1","kind":"List","items":[%b]}' % b",".join(items))
    return folder
