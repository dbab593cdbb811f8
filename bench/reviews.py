"""CPU time for each review: gpugate on embedded clusters, beside OPA and the floor."""

import contextlib
import dataclasses
import http.client
import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from support import large_cluster, objects
from support.control_plane import free_port
from support.large_cluster import Cluster, write_files
from support.lifelike import encode
from support.objects import Object
from support.server import HOST, JSON_HEADERS, Server, apply_patch, patch_of, unverified_context

from bench import programs, review, wrk
from bench.process import cpu_seconds, on_server_core
from bench.report import Row, progress, require
from bench.usage import require_usage_of

_NAMESPACE = large_cluster.namespace_name(0)
_NO_ROOM = "no-room"
_ENDPOINTS = ("/validate", "/mutate")
_PODS = {
    "MiB": review.new_pod(_NAMESPACE, review.MIB),
    "percentage": review.new_pod(_NAMESPACE, review.PERCENTAGE),
    "percentage and nodeSelector": review.new_pod(_NAMESPACE, review.PERCENTAGE, nodeSelector=review.ONE_POOL),
    "percentage and nouse-gpuuuid": review.new_pod(_NAMESPACE, review.PERCENTAGE, review.NOT_SOME_CARDS),
}


class Case(NamedTuple):
    server: str
    endpoint: str = ""
    request: str = ""


class Target(NamedTuple):
    pid: int
    load: wrk.Load


def measure(directory: Path, quick: bool) -> list[Row]:
    large = large_cluster.scaled(200 if quick else 5000)
    clusters = {"small": large_cluster.scaled(5), "large": large, "full": dataclasses.replace(large, full=True)}
    certificate = programs.issue_certificate(directory)
    with contextlib.ExitStack() as stack:
        floor = stack.enter_context(programs.floor(certificate, free_port(), launcher=on_server_core()))
        sent = review.review_of(_PODS["MiB"])
        targets = {
            Case("floor"): Target(floor.pid, wrk.Load(floor.port, "/validate", sent, [wrk.ALLOWED])),
            Case("OPA"): stack.enter_context(_opa(directory, certificate)),
        }
        for name, cluster in clusters.items():
            progress(f"  loading the {name} cluster")
            flags = ["--threads", "1", *certificate.flags, *_cluster_flags(directory, name, cluster)]
            server = stack.enter_context(Server(*flags, launcher=on_server_core()))
            require_usage_of(cluster, server)
            _require_refusal(server.port, "/validate")
            targets |= targets_of(name, server)
        rounds = interleaved_rounds(targets, 1 if quick else 11)
    return list(_rows(rounds, large))


def _cluster_flags(directory: Path, name: str, cluster: Cluster) -> list[str]:
    # The large and the full cluster differ only in their GPU pods, and the rest is most of a gigabyte.
    common = directory / f"{cluster.nodes}-nodes"
    if not common.exists():
        write_files(common, cluster.surroundings())
        write_files(directory / f"{common.name}-cpu-pods", cluster.pod_entries(range(cluster.gpu_pods, cluster.pods)))
        objects.write_list(common / "no-room.json", [objects.quota("gpus", {"gpumem": 5999}, _NO_ROOM)])
    gpu_pods = write_files(directory / f"{name}-gpu-pods", cluster.pod_entries(range(cluster.gpu_pods)))
    return [word for path in (common, f"{common}-cpu-pods", gpu_pods) for word in ("--cluster", str(path))]


@contextlib.contextmanager
def _opa(directory: Path, certificate: programs.Certificate) -> Iterator[Target]:
    free = {_NAMESPACE: large_cluster.ROOMY_LIMITS, _NO_ROOM: {"gpumem": 5999}}
    by_resource = {
        namespace: {objects.resource_name(name): amount for name, amount in amounts.items()}
        for namespace, amounts in free.items()
    }
    data_file = directory / "opa-data.json"
    data_file.write_bytes(encode({"free": by_resource}))
    with programs.opa(certificate, data_file, on_server_core()) as opa:
        _require_refusal(opa.port, "/")
        yield Target(opa.pid, wrk.Load(opa.port, "/", review.review_of(_PODS["MiB"]), wrk.ALLOWED_WITH_UID))


def _response(port: int, path: str, pod: Object) -> Object:
    body = review.numbered(encode(review.review_of(pod)), serial=0, name=0)
    with contextlib.closing(http.client.HTTPSConnection(HOST, port, context=unverified_context(), timeout=30)) as link:
        link.request("POST", path, body, JSON_HEADERS)
        return dict(json.load(link.getresponse())["response"])


def _require_refusal(port: int, path: str) -> None:
    """All the measured reviews are allowed, which a server that judged nothing would also manage."""
    response = _response(port, path, review.new_pod(_NO_ROOM, review.MIB))
    require(response["allowed"] is False, f"2 GPUs x 3000 MiB passed a limit of 5999 MiB: {response}")


def targets_of(name: str, server: Server) -> dict[Case, Target]:
    targets = {}
    for request, pod in _PODS.items():
        mutated = apply_patch(pod, patch_of(_response(server.port, "/mutate", pod)))
        require(mutated["spec"]["schedulerName"] == "hami-scheduler", f"the {request} pod was not routed to HAMi")
        for endpoint, subject, wanted in (("/validate", mutated, wrk.ALLOWED_WITH_UID), ("/mutate", pod, wrk.PATCHED)):
            load = wrk.Load(server.port, endpoint, review.review_of(subject), wanted)
            targets[Case(name, endpoint, request)] = Target(server.process.pid, load)
    return targets


def interleaved_rounds(targets: dict[Case, Target], count: int) -> dict[Case, list[float]]:
    """Microseconds for each review. Every round visits every case, so a slow spell of the machine hits all alike."""
    for target in targets.values():
        target.load.run(seconds=30, most=500)
    rounds: dict[Case, list[float]] = {case: [] for case in targets}
    # Cases that are compared with each other run next to each other.
    order = sorted(targets, key=lambda case: (case.endpoint, case.request))
    for number in range(count):
        progress(f"  round {number + 1} of {count}")
        for case in order:
            pid, load = targets[case]
            before = cpu_seconds(pid)
            answered = load.run(seconds=1)
            rounds[case].append((cpu_seconds(pid) - before) * 1e6 / answered)
    return rounds


def _rows(rounds: dict[Case, list[float]], large: Cluster) -> Iterator[Row]:
    cost = {case: statistics.median(figures) for case, figures in rounds.items()}
    floor, opa = cost[Case("floor")], cost[Case("OPA")]
    size = len(encode(review.review_of(_PODS["MiB"]))) / 1000
    for name, title in (("OPA", f"OPA {programs.opa_version()}"), ("floor", "the floor")):
        figures = rounds[Case(name)]
        measured = f"{cost[Case(name)]:.1f} µs (rounds: {min(figures):.1f} to {max(figures):.1f})"
        yield Row(f"CPU for each {size:.1f} KB review: {title}", "", measured, None)
    pairs = [(endpoint, request) for endpoint in _ENDPOINTS for request in _PODS]
    for endpoint, request in pairs:
        small = cost[Case("small", endpoint, request)]
        yield Row(
            f"CPU for each `{endpoint}`, {request}, 5 nodes",
            "at most 1/10 of OPA",
            f"{small:.1f} µs: 1/{opa / small:.1f} of OPA, {small / floor:.2f}x the floor",
            small <= opa / 10,
        )
    for endpoint, request in pairs:
        small, roomy, full = (cost[Case(name, endpoint, request)] for name in ("small", "large", "full"))
        yield Row(
            f"CPU for each `{endpoint}`, {request}, {large.nodes:,} nodes and {large.pods:,} pods",
            "at most 1.25x that with 5 nodes",
            f"{roomy:.1f} µs, {roomy / small:.2f}x; with every card full {full:.1f} µs, {full / small:.2f}x",
            max(roomy, full) <= 1.25 * small,
        )
