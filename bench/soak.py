"""Resident memory over a long run of reviews, while pods come and go through the ledger on the stand-in."""

import contextlib
import ssl
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from support import large_cluster
from support.large_cluster import Cluster
from support.lifelike import encode
from support.server import HOST, Server, wait_for
from support.stand_in import StandIn, Store

from bench import programs, review, wrk
from bench.process import resident_mib
from bench.report import Row, progress, require
from bench.usage import require_usage_of

_STAGES = 10
_WARM_UP_STAGES = 2
_FLAT_MIB = 1.0
_PODS_AT_ONCE = 50
_REVIEWS_FOR_EACH_POD = 10
# A small cluster, so that a leak stands out.
_CLUSTER = Cluster(nodes=5, pods=150, gpu_pods=40, quotas=4)
# Pods come ten times faster than a real API server takes them. This keeps the ledger at its real size.
_CONFIG = "ledger: {keepSeconds: 0.2}\n"


def measure(directory: Path, quick: bool) -> list[Row]:
    pods_per_stage = 200 if quick else 10_000
    config = directory / "config.yaml"
    config.write_text(_CONFIG)
    flags = ["--config", str(config), *programs.issue_certificate(directory).flags]
    reviews, resident = 0, []
    with StandIn(directory, _CLUSTER.entries()) as api, Server("--kubeconfig", api.kubeconfig, *flags) as server:
        for stage in range(_STAGES):
            _churn(server, api.store, range(stage * pods_per_stage, (stage + 1) * pods_per_stage))
            reviews += pods_per_stage + _other_reviews(server, pods_per_stage)
            resident.append(resident_mib(server.process.pid))
            progress(f"  {reviews:,} reviews: {resident[-1]:.1f} MiB")
        require(server.metric("gpugate_ledger_writes_total"), "gpugate wrote no ledger")
        wait_for(lambda: server.metric("gpugate_ledger_reservations") == 0, "the ledger to empty")
        require_usage_of(_CLUSTER, server)
    warm, highest = resident[_WARM_UP_STAGES - 1], max(resident[_WARM_UP_STAGES:])
    return [
        Row(
            f"Memory over {reviews:,} reviews, with {_STAGES * pods_per_stage:,} pods reserved in the stand-in's "
            "ledger, created and deleted",
            f"flat: at most {_FLAT_MIB:.0f} MiB more after the first fifth",
            f"{warm:.1f} MiB after the first fifth, at most {highest:.1f} MiB later, {resident[-1]:.1f} MiB at the end",
            highest - warm <= _FLAT_MIB,
        )
    ]


def _other_reviews(server: Server, pods: int) -> int:
    """Those that reserve nothing: for each pod one dry run, with its forecast, and /mutate for the rest."""
    pod = review.new_pod(large_cluster.namespace_name(0), review.PERCENTAGE)
    dry_runs = wrk.Load(server.port, "/validate", review.review_of(pod, dry_run=True), wrk.ALLOWED_WITH_UID)
    mutations = wrk.Load(server.port, "/mutate", review.review_of(pod), wrk.PATCHED)
    return dry_runs.run(seconds=60, most=pods) + mutations.run(seconds=60, most=(_REVIEWS_FOR_EACH_POD - 2) * pods)


def _churn(server: Server, store: Store, serials: range) -> None:
    """Does the API server's part for each pod, which has a name and a UID of its own: validate, store, delete."""
    namespaces = [large_cluster.namespace_name(index) for index in range(_CLUSTER.quotas)]
    templates = [_templates(namespace) for namespace in namespaces]
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(server.tls_socket()) for _ in range(_PODS_AT_ONCE)]
        readers = [stack.enter_context(each.makefile("rb")) for each in sockets]
        for start in range(0, len(serials), _PODS_AT_ONCE):
            batch = serials[start : start + _PODS_AT_ONCE]
            turn = start // _PODS_AT_ONCE % len(namespaces)
            request, stored = templates[turn]
            _validate_together([review.numbered(request, serial, serial) for serial in batch], sockets, readers)
            names = [f"{review.POD_NAME_PREFIX}{serial:06}" for serial in batch]
            for serial, name in zip(batch, names, strict=True):
                store.put("Pod", namespaces[turn], name, review.numbered(stored, serial, serial))
            for name in names:
                store.delete("Pod", namespaces[turn], name)


def _templates(namespace: str) -> tuple[bytes, bytes]:
    """The HTTP request for a pod, and the pod as it is stored."""
    pod = review.new_pod(namespace, review.MIB, schedulerName="hami-scheduler")
    body = encode(review.review_of(pod))
    head = f"POST /validate HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body, encode(pod | {"metadata": pod["metadata"] | {"resourceVersion": ""}})


def _validate_together(
    requests: Sequence[bytes], sockets: Sequence[ssl.SSLSocket], readers: Sequence[BinaryIO]
) -> None:
    """HTTP by hand, on one thread: http.client and a thread for each connection would take most of the run's time."""
    for request, connection in zip(requests, sockets[: len(requests)], strict=True):
        connection.sendall(request)
    for reader in readers[: len(requests)]:
        length = 0
        while line := reader.readline().strip().lower():
            if line.startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        answer = reader.read(length).decode()
        require(wrk.ALLOWED in answer, f"a pod was not admitted: {answer}")
