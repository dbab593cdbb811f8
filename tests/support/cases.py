"""Reads the tables in tests/cases, whose README describes the format."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

from support import objects
from support.binary import ROOT, Outcome, run
from support.objects import Object

TABLES = ROOT / "tests" / "cases"
EXPECTATIONS = {
    "refused",
    "says",
    "charge",
    "warns",
    "limits",
    "scheduler",
    "annotated",
    "env",
    "fields",
    "untouched",
    "alone",
    "omits",
    "placed",
    "steered",
}
# The builders pass any other key on as a field of the spec, where a misspelt expectation would assert nothing.
_POD_KEYS = {
    *("name", "namespace", "labels", "annotations", "metadata", "requires", "containers", "initContainers"),
    *("activeDeadlineSeconds", "affinity", "nodeName", "nodeSelector", "priorityClassName", "resourceClaims"),
    *("runtimeClassName", "schedulerName", "schedulingGates", "serviceAccountName", "tolerations", "notInventedYet"),
}
_NODE_KEYS = {"allocatable", "labels", "annotations", "taints", "unschedulable"}
_KEYS = {
    "pod": _POD_KEYS,
    "running": _POD_KEYS | {"phase", "holds"},
    "share": _POD_KEYS | {"phase", "with"},
    "workload": {"of", "replicas", "metadata", "jobLabels", "activeDeadlineSeconds", "strategy", "suspend"},
    "gang": {"minAvailable", "queue"},
    "quota": {"name", "namespace", "scopes", "scopeSelector"},
    "budget": {"name", "team", "namespaceSelector", "scopes", "scopeSelector"},
    "node": _NODE_KEYS,
    "hami-node": _NODE_KEYS | {"cards"},
    "volcano-node": {"cards", "labels", "factor"},
    "labelled-node": {"count", "memory", "labels", "allocatable"},
    "namespace": {"labels", "annotations"},
    "volcano-queue": {"capability", "parent"},
    "kai-queue": {"limit", "guaranteed", "parent"},
    "limit-range": set(),
    "config-map": {"namespace"},
}
_SUFFIXES = {
    "m": Decimal("0.001"),
    "k": 10**3,
    "M": 10**6,
    "G": 10**9,
    "Ki": 2**10,
    "Mi": 2**20,
    "Gi": 2**30,
    "Ti": 2**40,
}


@dataclass(frozen=True)
class Step:
    subject: Object
    expected: dict[str, Any]

    @property
    def allowed(self) -> bool:
        return "refused" not in self.expected


@dataclass(frozen=True)
class Case:
    table: str
    name: str
    cluster: list[Object]  # Pods in here have a `status`.
    config: Object
    steps: list[Step]

    @property
    def id(self) -> str:
        return f"{self.table}: {self.name}"

    def check(self, folder: Path, subjects: Iterable[Object] | None = None) -> Outcome:
        """Runs the steps, or `subjects` in their place, through `gpugate check -o json`."""
        sent = [step.subject for step in self.steps] if subjects is None else subjects
        return check(folder, sent, self.cluster, self.config)


def check(
    folder: Path, subjects: Iterable[Object], cluster: Iterable[Object] = (), config: Object | None = None
) -> Outcome:
    flags: list[str | Path] = ["-f", objects.write_list(folder / "new.json", subjects)]
    flags += ["--cluster", objects.write_list(folder / "cluster.json", cluster)]
    if config:
        (folder / "config.json").write_text(json.dumps(config))
        flags += ["--config", folder / "config.json"]
    return run("check", "-o", "json", *flags)


def quantity(text: str) -> Decimal:
    """The value of a quantity, so that `3k` and `3000` compare equal."""
    match = re.fullmatch(rf"(.*?)({'|'.join(_SUFFIXES)})?", str(text))
    assert match
    return Decimal(match[1]) * Decimal(str(_SUFFIXES.get(match[2], 1)))


def _allow_only(entry: Object, known: Iterable[str]) -> None:
    if unknown := entry.keys() - set(known):
        raise ValueError(f"unknown keys {sorted(unknown)} in {entry}")


def _pod(limits: Object, name: str, **options: Any) -> Object:
    for key in ("containers", "initContainers"):
        for each in options.get(key, []):
            _allow_only(each, ("name", "limits", "requests", "env", "restartPolicy", "securityContext"))
        if key in options:
            options[key] = [objects.container(**each) for each in options[key]]
    if "requires" in options:
        terms = {"nodeSelectorTerms": [{"matchExpressions": term} for term in options.pop("requires")]}
        options["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
    meta = options.pop("metadata", {})
    made = objects.pod(name, limits, **options)
    made["metadata"] |= meta
    return made


def _running(limits: Object, name: str, phase: str = "Running", **options: Any) -> Object:
    """`holds` is the allocation record that the pod's scheduler would have written."""
    volcano = any(key.startswith("vgpu-") for key in limits)
    options.setdefault("schedulerName", "volcano" if volcano else "hami-scheduler")
    if record := options.pop("holds", None):
        keys = (
            ("volcano.sh/vgpu-node", "volcano.sh/vgpu-ids-new")
            if volcano
            else ("hami.io/vgpu-node", "hami.io/vgpu-devices-allocated")
        )
        options["annotations"] = {keys[0]: options["nodeName"], keys[1]: record, **options.get("annotations", {})}
    return objects.stored(_pod(limits, name, **options), phase)


def _share(shares: Object, name: str, phase: str | None = None, **options: Any) -> Object:
    options = {"schedulerName": "kai-scheduler", **options, "annotations": shares}
    made = _pod(options.pop("with", {}), name, **options)
    return objects.stored(made, phase) if phase else made


def _workload(
    kind: str, name: str, of: Object, replicas: int = 1, metadata: Object | None = None, **spec: Any
) -> Object:
    job_labels = spec.pop("jobLabels", None)
    made = objects.workload(kind, build(of, name), replicas, **spec)
    if job_labels:
        made["spec"]["jobTemplate"]["metadata"] = {"labels": job_labels}
    made["metadata"] |= metadata or {}
    return made


def _gang(tasks: list[Object], name: str, **spec: Any) -> Object:
    pods = [(build(task["of"], f"task-{index}"), task["replicas"]) for index, task in enumerate(tasks)]
    job = objects.volcano_job(name, pods, **spec)
    for task, built in zip(tasks, job["spec"]["tasks"], strict=True):
        _allow_only(task, ("of", "replicas", "minAvailable"))
        built.update({key: value for key, value in task.items() if key != "of"})
    return job


# These take a name, and the others are given one.
_NAMED: dict[str, Callable[..., Object]] = {
    "node": objects.node,
    "hami-node": objects.hami_node,
    "volcano-node": objects.volcano_node,
    "labelled-node": objects.labelled_node,
    "namespace": objects.namespace,
    "volcano-queue": objects.volcano_queue,
    "kai-queue": objects.kai_queue,
    "config-map": objects.config_map,
}
_UNNAMED: dict[str, Callable[..., Object]] = {
    "pod": _pod,
    "running": _running,
    "share": _share,
    "workload": _workload,
    "gang": _gang,
    "limit-range": lambda defaults, name: objects.limit_range(name, defaults),
    "quota": lambda hard, name, **options: objects.quota(name, hard, **options),
    "budget": lambda hard, name, **options: objects.budget(name, hard, **options),
}


def build(entry: Object, name: str) -> Object:
    """The first key of an entry names its builder."""
    (builder, argument), *rest = entry.items()
    _allow_only(entry, {builder, *_KEYS[builder]})
    if builder in _NAMED:
        return _NAMED[builder](argument, **dict(rest))
    name = {"quota": "budget", "budget": "research"}.get(builder, name)
    return _UNNAMED[builder](argument, **{"name": name, **dict(rest)})


def read_case(table: str, name: str, body: Object) -> Case:
    _allow_only(body, ("cluster", "config", "steps"))
    cluster = [build(entry, f"old-{index}") for index, entry in enumerate(_flat(body.get("cluster", [])))]
    steps = [
        Step(
            build({key: value for key, value in entry.items() if key not in EXPECTATIONS}, f"new-{index}"),
            {key: value for key, value in entry.items() if key in EXPECTATIONS},
        )
        for index, entry in enumerate(body["steps"])
    ]
    for step in steps:
        _check_expectations(step)
    return Case(table, name, cluster, body.get("config", {}), steps)


def _check_expectations(step: Step) -> None:
    """Refuses one that no assertion would look at."""
    for key in ("says", "omits", "warns"):
        texts = step.expected.get(key, [])
        if not isinstance(texts, list) or not all(texts):
            raise ValueError(f"{key} must be a list of texts: {step.expected}")
    if not step.allowed or step.subject["kind"] != "Pod":
        _allow_only(
            step.expected,
            EXPECTATIONS - {"limits", "scheduler", "annotated", "env", "fields", "untouched", "alone", "steered"},
        )


def _flat(entries: list[Any]) -> list[Object]:
    return [each for entry in entries for each in (_flat(entry) if isinstance(entry, list) else [entry])]


def load_cases() -> list[Case]:
    cases = []
    for path in sorted(TABLES.glob("*.yaml")):
        table = yaml.safe_load(path.read_text())
        _allow_only(table, ("define", "cases"))
        cases += [read_case(path.stem, name, body) for name, body in table["cases"].items()]
    return cases
