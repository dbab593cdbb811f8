"""Builders for Kubernetes objects and AdmissionReviews.

A resource name may leave out its domain: `gpu`, `gpumem` and `mig-1g.5gb` are NVIDIA's, and `vgpu-memory` is Volcano's.
"""

import copy
import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

Object = dict[str, Any]
Amounts = Mapping[str, Any]
# A key of CARDS, or register fields laid over one: {"model": "T4", "numa": 1, "health": False}.
Card = str | Mapping[str, Any]

NAMESPACE = "team-a"
CARDS = {
    "T4": ("NVIDIA-Tesla T4", 15360),
    "A10": ("NVIDIA A10", 23028),
    "A30": ("NVIDIA A30", 24576),
    "A100-40": ("NVIDIA A100-SXM4-40GB", 40960),
    "A100": ("NVIDIA A100-SXM4-80GB", 81920),
    "H100": ("NVIDIA H100 80GB HBM3", 81559),
}


def resource_name(name: str) -> str:
    if "/" in name:
        return name
    if name.startswith("vgpu-"):
        return f"volcano.sh/{name}"
    return f"nvidia.com/{name}" if name.startswith(("gpu", "mig-")) else name


def amounts(short: Amounts | None) -> dict[str, str]:
    return {resource_name(name): str(value) for name, value in (short or {}).items()}


def metadata(name: str | None, namespace: str | None, labels: Amounts | None, annotations: Amounts | None) -> Object:
    maps = {"labels": labels, "annotations": annotations}
    return {key: value for key, value in {"name": name, "namespace": namespace}.items() if value} | {
        key: {k: str(v) for k, v in entries.items()} for key, entries in maps.items() if entries
    }


def container(
    name: str = "main", limits: Amounts | None = None, requests: Amounts | None = None, **fields: Any
) -> Object:
    resources = {key: amounts(value) for key, value in (("limits", limits), ("requests", requests)) if value}
    return {"name": name, "image": "example/app", "resources": resources, **fields}


def pod(
    name: str,
    limits: Amounts | None = None,
    *,
    namespace: str = NAMESPACE,
    labels: Amounts | None = None,
    annotations: Amounts | None = None,
    **spec: Any,
) -> Object:
    """A pod of one container with these limits. Other keywords are fields of the spec, `containers` among them."""
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata(name, namespace, labels, annotations),
        "spec": {"containers": [container(limits=limits)], **spec},
    }


def stored(new: Object, phase: str = "Running") -> Object:
    """The pod as the API server would return it later."""
    existing = copy.deepcopy(new)
    existing["metadata"].setdefault("uid", str(uuid.uuid4()))
    return {**existing, "status": {"phase": phase}}


def node(
    name: str, allocatable: Amounts, labels: Amounts | None = None, annotations: Amounts | None = None, **spec: Any
) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": metadata(name, None, {"kubernetes.io/hostname": name, **(labels or {})}, annotations),
        "spec": spec,
        "status": {"capacity": amounts(allocatable), "allocatable": amounts(allocatable)},
    }


def _register(name: str, cards: Sequence[Card]) -> list[Object]:
    entries = []
    for index, card in enumerate(cards):
        fields = {"model": card} if isinstance(card, str) else dict(card)
        model, memory = CARDS[fields.pop("model", "T4")]
        identity = {"id": f"{name}-{index}", "index": index, "type": model, "numa": 0}
        entries.append(
            identity | {"count": 10, "devmem": memory, "devcore": 100, "mode": "hami-core", "health": True} | fields
        )
    return entries


def hami_node(
    name: str,
    cards: Sequence[Card] = ("T4", "T4"),
    labels: Amounts | None = None,
    annotations: Amounts | None = None,
    allocatable: Amounts | None = None,
    **spec: Any,
) -> Object:
    """A node of HAMi's device plugin. Its cards are NAME-0, NAME-1 and so on."""
    register = {"hami.io/node-nvidia-register": json.dumps(_register(name, cards)), **(annotations or {})}
    return node(name, allocatable or {"gpu": 10 * len(cards)}, labels, register, **spec)


def volcano_node(
    name: str, cards: Sequence[Card] = ("A10", "A10"), labels: Amounts | None = None, factor: int = 1
) -> Object:
    """A node of Volcano's device plugin, which registers memory in units of `factor` MiB."""
    entries = _register(name, cards)
    rows = (
        (card["id"], card["count"], card["devmem"] // factor, card["type"], json.dumps(card["health"]), card["mode"])
        for card in entries
    )
    register = "".join(",".join(map(str, row)) + ":" for row in rows)
    allocatable = {
        "vgpu-number": sum(card["count"] for card in entries),
        "vgpu-memory": sum(card["devmem"] // factor for card in entries),
        "vgpu-cores": 100 * len(entries),
    }
    return node(name, allocatable, labels, {"volcano.sh/node-vgpu-register": register})


def labelled_node(
    name: str, count: int = 4, memory: int = 40960, labels: Amounts | None = None, allocatable: Amounts | None = None
) -> Object:
    """A node of the stock device plugin, described by GPU feature discovery."""
    discovered = {
        "nvidia.com/gpu.count": count,
        "nvidia.com/gpu.memory": memory,
        "nvidia.com/gpu.product": "NVIDIA-A100",
    }
    return node(name, {"gpu": count, **(allocatable or {})}, {**discovered, **(labels or {})})


def quota(name: str, hard: Amounts, namespace: str = NAMESPACE, **spec: Any) -> Object:
    """A ResourceQuota. A short resource name stands for its `limits.` key; other keys are taken as they are."""
    keys = {
        key if resource_name(key) == key else f"limits.{resource_name(key)}": str(value) for key, value in hard.items()
    }
    return {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": metadata(name, namespace, None, None),
        "spec": {"hard": keys, **spec},
    }


def budget(name: str, hard: Amounts, team: str = "research", **spec: Any) -> Object:
    """A GPUBudget over the namespaces with that `team` label. Its keys are written as for `quota`."""
    spec = {"namespaceSelector": {"matchLabels": {"team": team}}} | quota(name, hard, **spec)["spec"]
    return {"apiVersion": "gpugate.io/v1alpha1", "kind": "GPUBudget", "metadata": {"name": name}, "spec": spec}


def namespace(name: str, labels: Amounts | None = None, annotations: Amounts | None = None) -> Object:
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata(name, None, labels, annotations)}


def volcano_queue(name: str, capability: Amounts | None = None, parent: str | None = None) -> Object:
    spec = {"capability": amounts(capability)} | ({"parent": parent} if parent else {})
    return {"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "Queue", "metadata": {"name": name}, "spec": spec}


def config_map(name: str, namespace: str = NAMESPACE) -> Object:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata(name, namespace, None, None)}


def limit_range(name: str, defaults: Amounts, namespace: str = NAMESPACE) -> Object:
    spec = {"limits": [{"type": "Container", "default": amounts(defaults)}]}
    return {"apiVersion": "v1", "kind": "LimitRange", "metadata": metadata(name, namespace, None, None), "spec": spec}


def kai_queue(
    name: str, limit: float | None = None, parent: str | None = None, guaranteed: float | None = None
) -> Object:
    gpus = {key: value for key, value in (("limit", limit), ("quota", guaranteed)) if value is not None}
    spec = {"resources": {"gpu": gpus}} | ({"parentQueue": parent} if parent else {})

    return {"apiVersion": "scheduling.run.ai/v2", "kind": "Queue", "metadata": {"name": name}, "spec": spec}


def template_of(model: Object, **spec: Any) -> Object:
    labels = {"app": model["metadata"]["name"], **model["metadata"].get("labels", {})}
    return {
        "metadata": metadata(None, None, labels, model["metadata"].get("annotations")),
        "spec": {**copy.deepcopy(model["spec"]), **spec},
    }


def workload(kind: str, model: Object, replicas: int = 1, **spec: Any) -> Object:
    """A built-in workload with the name, the namespace and the pods of `model`."""
    if kind in ("Job", "CronJob"):
        api, body = "batch/v1", {"parallelism": replicas, "template": template_of(model, restartPolicy="Never")}
        if kind == "CronJob":
            body = {"schedule": "30 2 * * *", "jobTemplate": {"spec": body}}
    else:
        api, body = "apps/v1", {"selector": {"matchLabels": {"app": model["metadata"]["name"]}}}
        body |= {"template": template_of(model)} | ({} if kind == "DaemonSet" else {"replicas": replicas})
    owner = metadata(model["metadata"]["name"], model["metadata"].get("namespace"), None, None)
    return {"apiVersion": api, "kind": kind, "metadata": owner, "spec": body | spec}


def volcano_job(name: str, tasks: Iterable[tuple[Object, int]], namespace: str = NAMESPACE, **spec: Any) -> Object:
    """A Volcano Job with one task for each (pod, replicas)."""
    listed = [
        {"name": model["metadata"]["name"], "replicas": count, "template": template_of(model)} for model, count in tasks
    ]
    return {
        "apiVersion": "batch.volcano.sh/v1alpha1",
        "kind": "Job",
        "metadata": metadata(name, namespace, None, None),
        "spec": {"schedulerName": "volcano", "tasks": listed, **spec},
    }


def write_list(path: Path, items: Iterable[Object]) -> Path:
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(items)}))
    return path


def review(
    subject: Object, old: Object | None = None, *, dry_run: bool = False, version: str = "v1", defaults: bool = True
) -> Object:
    """The review of a CREATE, or of an UPDATE when `old` is given.

    With `defaults`, objects are completed as the API server completes them: a UID, and requests copied from limits.
    """
    uid = str(uuid.uuid4())
    new, previous = (_completed(each, uid) if each and defaults else each for each in (subject, old))
    group, _, api_version = subject["apiVersion"].rpartition("/")
    request = {
        "uid": str(uuid.uuid4()),
        "kind": {"group": group, "version": api_version, "kind": subject["kind"]},
        "resource": {"group": group, "version": api_version, "resource": subject["kind"].lower() + "s"},
        "name": subject["metadata"].get("name", ""),
        "namespace": subject["metadata"].get("namespace", ""),
        "operation": "UPDATE" if old else "CREATE",
        "userInfo": {"username": "tester"},
        "object": new,
        "oldObject": previous,
        "dryRun": dry_run,
    }
    return {"apiVersion": f"admission.k8s.io/{version}", "kind": "AdmissionReview", "request": request}


def _completed(subject: Object, uid: str) -> Object:
    complete = copy.deepcopy(subject)
    complete["metadata"].setdefault("uid", uid)
    if complete["kind"] == "Pod":
        complete["spec"].setdefault("schedulerName", "default-scheduler")
        for each in containers_of(complete):
            if limits := each.get("resources", {}).get("limits"):
                each["resources"]["requests"] = limits | each["resources"].get("requests", {})
    return complete


def containers_of(subject: Object) -> list[Object]:
    """A pod's app containers, then its init containers."""
    return [*subject["spec"]["containers"], *subject["spec"].get("initContainers", [])]


def required_terms(subject: Object) -> list[Object]:
    """Those of a pod's required node affinity."""
    affinity = subject["spec"].get("affinity", {}).get("nodeAffinity", {})
    return list(affinity.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", []))
