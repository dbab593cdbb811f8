"""Pods that the API server would store, each as large as it can be in one way that costs gpugate time."""

from typing import Any

from support import large_cluster, objects
from support.objects import Object

_SHARE = {"gpu": 1, "gpumem-percentage": 10}


def _affinity(terms: list[Object]) -> Object:
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def heavy_pods(namespace: str, nodes: int) -> dict[str, Object]:
    def pod(limits: Object = _SHARE, annotations: Object | None = None, **spec: Any) -> Object:
        return objects.pod("heavy", limits, namespace=namespace, annotations=annotations, **spec)

    def containers(count: int) -> list[Object]:
        return [objects.container(f"c{i}", {"gpu": 1, "gpumem": 100 + i % 50}) for i in range(count)]

    names = [large_cluster.node_name(i) for i in range(nodes)]
    ids = {"nvidia.com/use-gpuuuid": ",".join(large_cluster.card_id(i, 0) for i in range(nodes))}
    absent = [{"matchExpressions": [{"key": f"k{i}", "operator": "Exists"}]} for i in range(10_000)]
    not_in = {"key": "kubernetes.io/hostname", "operator": "NotIn", "values": [f"x{i}" for i in range(50_000)] + names}
    return {
        "10,000 init containers": pod(initContainers=containers(10_000)),
        "as many as are forecast": pod(initContainers=containers(150)),
        "a card of every node, by id": pod(annotations=ids),
        "those ids, and 1,000 init containers": pod(annotations=ids, initContainers=containers(1_000)),
        "10,000 affinity terms": pod(affinity=_affinity(absent)),
        "64 affinity terms": pod({"gpu": 1}, affinity=_affinity(absent[:64])),
        "50,000 excluded hosts": pod(affinity=_affinity([{"matchExpressions": [not_in]}])),
        "10,000 tolerations": pod(
            {"gpu": 1}, tolerations=[{"key": f"k{i}", "operator": "Exists"} for i in range(10_000)]
        ),
        "10,000 kinds of slice": pod({f"mig-1g.{i + 1}gb": 1 for i in range(10_000)}),
        "20,000 annotations": pod(annotations={f"a{i}": "" for i in range(20_000)}),
        "10,000 other resources": pod({"gpu": 1} | {f"example.com/r{i}": 1 for i in range(10_000)}),
    }
