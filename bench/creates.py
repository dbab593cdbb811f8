"""Pods created each second on a real API server: through gpugate, and through webhooks that allow everything."""

import base64
import contextlib
import itertools
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from support import large_cluster, lifelike, objects
from support.api import Api, eventually
from support.control_plane import ControlPlane, free_port
from support.large_cluster import Cluster
from support.objects import Object
from support.server import HOST, Server

from bench import programs, review
from bench.process import cpu_seconds
from bench.real_cluster import OWN_NAMESPACE, create_entries
from bench.report import Row, progress, require

_CLIENTS = 50
_REPLICAS = 2
_REPLICA_LABEL = "example.com/replica"
_BUSY = large_cluster.namespace_name(0)
_UNLIMITED = "warm-up"
# "patch-only" allows everything too, but sends gpugate's patch, which the API server then has to apply.
_WEBHOOKS = ("allow-all", "gpugate", "patch-only")

_serials = itertools.count()


class _Burst(NamedTuple):
    rate: float
    errors: list[str]
    api_server_ms_each: float
    ledger_bytes_each: float


def measure(directory: Path, quick: bool) -> list[Row]:
    held, count, rounds = (200, 100, 1) if quick else (5000, 600, 7)
    certificate = programs.issue_certificate(directory)
    ports = [free_port() for _ in range(_REPLICAS)]
    patch = ""
    bursts: dict[tuple[str, str], list[_Burst]] = defaultdict(list)
    with ControlPlane(directory / "real", controllers=()) as plane:
        progress(f"  creating {held:,} pods")
        for namespace in (OWN_NAMESPACE, _UNLIMITED):
            plane.api.create_namespace(namespace)
        create_entries(plane.api, Cluster(nodes=100, pods=held, gpu_pods=held, quotas=1).entries())
        for kind, path in (("Mutating", "mutate"), ("Validating", "validate")):
            plane.api.create(_webhook_configuration(kind, path, ports, certificate))
        for number, webhook in itertools.product(range(rounds), _WEBHOOKS):
            progress(f"  round {number + 1} of {rounds}: {webhook}")
            empty = f"empty-{webhook}-{number}"
            plane.api.create_namespace(empty)
            plane.api.create(objects.quota("gpus", large_cluster.ROOMY_LIMITS, empty))
            with _replicas(webhook, plane, ports, certificate, patch) as servers:
                _warm_up(plane.api)
                if servers:
                    patch = servers[0].post("/mutate", review.review_of(_new_pod(_UNLIMITED)))["patch"]
                # Whichever goes first meets fresh replicas, so they take turns.
                cases = [("empty", empty), ("busy", _BUSY)]
                for name, namespace in reversed(cases) if number % 2 else cases:
                    burst = _burst(plane, namespace, count, servers)
                    progress(f"    {name}: {burst.rate:.0f}/s, {burst.ledger_bytes_each:.0f} ledger bytes each")
                    bursts[webhook, name].append(burst)
    return [
        *_rate_rows("an empty limited namespace", *(bursts[webhook, "empty"] for webhook in _WEBHOOKS)),
        *_rate_rows(f"one that holds {held:,} GPU pods", *(bursts[webhook, "busy"] for webhook in _WEBHOOKS)),
        _ledger_row(held, bursts["gpugate", "busy"], bursts["gpugate", "empty"]),
    ]


def _webhook_configuration(kind: str, path: str, ports: Sequence[int], certificate: programs.Certificate) -> Object:
    """A label picks each pod's replica. A proxy would add the same cost to both sides and so flatter the ratio."""
    bundle = base64.b64encode(certificate.ca_file.read_bytes()).decode()
    webhooks = [
        {
            "name": f"replica-{replica}.example.com",
            "clientConfig": {"url": f"https://{HOST}:{port}/{path}", "caBundle": bundle},
            "objectSelector": {"matchLabels": {_REPLICA_LABEL: str(replica)}},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
            "admissionReviewVersions": ["v1"],
            "sideEffects": "NoneOnDryRun",
            "failurePolicy": "Fail",
        }
        for replica, port in enumerate(ports)
    ]
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": f"{kind}WebhookConfiguration",
        "metadata": {"name": "bench"},
        "webhooks": webhooks,
    }


@contextlib.contextmanager
def _replicas(
    webhook: str, plane: ControlPlane, ports: Sequence[int], certificate: programs.Certificate, patch: str
) -> Iterator[list[Server]]:
    """The webhooks take turns on the same ports, so the others' rounds do not pay for gpugate's watches."""
    eventually(lambda: _are_refused(plane.api), "the webhook configurations to take effect")
    with contextlib.ExitStack() as stack:
        servers = []
        for port in ports:
            if webhook == "gpugate":
                flags = ["--kubeconfig", str(plane.kubeconfig), "--listen", f"{HOST}:{port}", *certificate.flags]
                servers.append(stack.enter_context(Server(*flags)))
            else:
                sent = patch if webhook == "patch-only" else ""
                stack.enter_context(programs.floor(certificate, port, echo=True, patch=sent))
        yield servers


def _are_refused(api: Api) -> bool:
    return "failed calling webhook" in api.try_create(_new_pod(_UNLIMITED), dry_run=True).message


def _new_pod(namespace: str) -> Object:
    serial = next(_serials)
    pod = lifelike.manifest(f"new-{serial:06}", namespace, review.MIB)
    pod["metadata"]["labels"][_REPLICA_LABEL] = str(serial % _REPLICAS)
    return pod


def _create_all(api: Api, pods: Sequence[Object], dry_run: bool = False) -> list[str]:
    with ThreadPoolExecutor(_CLIENTS) as clients:
        return [reply.message for reply in clients.map(lambda pod: api.try_create(pod, dry_run), pods) if not reply.ok]


def _warm_up(api: Api) -> None:
    """Opens the clients' connections to the API server, and its own to the replicas."""
    errors = _create_all(api, [_new_pod(_UNLIMITED) for _ in range(2 * _CLIENTS)], dry_run=True)
    require(not errors, f"a dry run failed: {errors[:1]}")


def _burst(plane: ControlPlane, namespace: str, count: int, servers: Sequence[Server]) -> _Burst:
    def total(metric: str) -> float:
        return sum(server.metric(metric) for server in servers)

    pods = [_new_pod(namespace) for _ in range(count)]
    written_before = total("gpugate_ledger_written_bytes_total")
    cpu_before, began = cpu_seconds(plane.apiserver_pid), time.monotonic()
    errors = _create_all(plane.api, pods)
    rate = (count - len(errors)) / (time.monotonic() - began)
    api_server_ms = (cpu_seconds(plane.apiserver_pid) - cpu_before) * 1000
    if errors:
        progress(f"  {len(errors)} errors, such as: {errors[0]}")
    # The writes that drop the reservations are part of the cost. Those of failed creates stay for a minute.
    eventually(lambda: total("gpugate_ledger_reservations") == 0, "the ledger to empty", timeout=90, interval=0.2)
    written = total("gpugate_ledger_written_bytes_total") - written_before
    require(written or not servers, f"gpugate wrote no ledger for {namespace}")
    return _Burst(rate, errors, api_server_ms / count, written / count)


def _rate_rows(
    where: str, allow_all: Sequence[_Burst], gpugate: Sequence[_Burst], patch_only: Sequence[_Burst]
) -> list[Row]:
    each = (allow_all, patch_only, gpugate)
    baseline, ceiling, rate = (statistics.median(burst.rate for burst in bursts) for bursts in each)
    costs = [f"{statistics.median(burst.api_server_ms_each for burst in bursts):.1f}" for bursts in each]
    require(not any(burst.errors for burst in (*allow_all, *patch_only)), "creates failed although all was allowed")
    errors = sum(len(burst.errors) for burst in gpugate)
    return [
        Row(
            f"Creates by {_CLIENTS} clients through {_REPLICAS} replicas, in {where}",
            "at least 0.8x a webhook that allows everything; no error",
            f"{rate:.0f}/s against {baseline:.0f}/s, {rate / baseline:.2f}x; {errors} errors",
            rate >= 0.8 * baseline and errors == 0,
        ),
        Row(
            "The same through a webhook that only sends gpugate's patch",
            "",
            f"{ceiling:.0f}/s, {ceiling / baseline:.2f}x; gpugate reaches {rate / ceiling:.2f}x of that",
            None,
        ),
        Row("The API server's CPU for each: allowed, patched, through gpugate", "", f"{', '.join(costs)} ms", None),
    ]


def _ledger_row(held: int, busy: Sequence[_Burst], empty: Sequence[_Burst]) -> Row:
    written, baseline = (statistics.median(burst.ledger_bytes_each for burst in bursts) for bursts in (busy, empty))
    figures = [burst.ledger_bytes_each for burst in empty]
    return Row(
        f"Ledger bytes written for each create, beside {held:,} GPU pods",
        "no more than in an empty namespace",
        f"{written:,.0f} against {baseline:,.0f} (rounds: {min(figures):,.0f} to {max(figures):,.0f}), "
        f"{written / baseline:.2f}x",
        written <= baseline,
    )
