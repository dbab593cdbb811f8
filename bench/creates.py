"""Pods created on a real API server: through gpugate, and through webhooks that decide nothing."""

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

from support import chart, large_cluster, lifelike, objects
from support.api import eventually
from support.control_plane import ControlPlane, free_port
from support.large_cluster import Cluster
from support.objects import Object
from support.server import HOST, Server

from bench import programs, review
from bench.process import cpu_seconds
from bench.real_cluster import create_entries
from bench.report import Row, progress, require

_CLIENTS = 50
_REPLICAS = 3
_REPLICA_LABEL = "example.com/replica"
_BUSY = large_cluster.namespace_name(0)
_UNLIMITED = "warm-up"

_serials = itertools.count()


class _Webhook(NamedTuple):
    is_gpugate: bool
    # If it does not, its pods name their scheduler themselves, and gpugate has `annotate: false`.
    patches: bool


# gpugate goes first, since the webhook that only patches copies its patch.
_WEBHOOKS = [_Webhook(is_gpugate, patches) for patches in (True, False) for is_gpugate in (True, False)]
_TARGETS = {True: 0.9, False: 0.85}


class _Burst(NamedTuple):
    rate: float
    errors: list[str]
    api_server_ms_each: float
    gpugate_ms_each: float
    ledger_bytes_each: float


class _Rig:
    """The chart's service account, rights and priority level, and webhook configurations of the benchmark's own."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.certificate = programs.issue_certificate(plane.directory)
        self.ports = [free_port() for _ in range(_REPLICAS)]
        self.patch = ""
        release = chart.Release(plane)
        with contextlib.closing(release.balancer):
            release.install()
        self.kubeconfig = plane.kubeconfig_for(plane.directory / "gpugate.kubeconfig", {"token": release.token})
        for path in chart.WEBHOOK_CONFIGURATIONS:
            plane.api.delete(path)
        plane.api.create_namespace(_UNLIMITED)
        self.sender = plane.api.as_operator(_UNLIMITED)

    def register(self, kind: str, path: str) -> None:
        """A label picks each pod's replica. A proxy would add the same cost to both sides and so flatter the ratio."""
        bundle = base64.b64encode(self.certificate.ca_file.read_bytes()).decode()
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
            for replica, port in enumerate(self.ports)
        ]
        header = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": f"{kind}WebhookConfiguration"}
        self.plane.api.create({**header, "metadata": {"name": "bench"}, "webhooks": webhooks})

    @contextlib.contextmanager
    def replicas(self, webhook: _Webhook) -> Iterator[list[Server]]:
        """The webhooks take turns on the same ports, so the others' rounds do not pay for gpugate's watches."""
        probe = _new_pod(_UNLIMITED, webhook)
        eventually(lambda: "failed calling" in self.sender.try_create(probe, dry_run=True).message, "the webhooks")
        config = self.plane.directory / "config.yaml"
        config.write_text(f"annotate: {webhook.patches}")
        flags = [f"--kubeconfig={self.kubeconfig}", f"--config={config}", *self.certificate.flags]
        with contextlib.ExitStack() as stack:
            servers = []
            for port in self.ports:
                if webhook.is_gpugate:
                    servers.append(stack.enter_context(Server(*flags, f"--listen={HOST}:{port}")))
                else:
                    stack.enter_context(programs.floor(self.certificate, port, echo=True, patch=self.patch))
            if servers:
                self.patch = servers[0].post("/mutate", review.review_of(probe)).get("patch", "")
                require(bool(self.patch) == webhook.patches, f"{webhook} sent the patch {self.patch!r}")
            # This opens the clients' connections to the API server, and its own to the replicas.
            errors = self._create_all([_new_pod(_UNLIMITED, webhook) for _ in range(2 * _CLIENTS)], dry_run=True)
            require(not errors, f"a dry run failed: {errors[:1]}")
            yield servers

    def _create_all(self, pods: Sequence[Object], dry_run: bool = False) -> list[str]:
        with ThreadPoolExecutor(_CLIENTS) as clients:
            replies = clients.map(lambda pod: self.sender.try_create(pod, dry_run), pods)
            return [reply.message for reply in replies if not reply.ok]

    def burst(self, pods: Sequence[Object], servers: Sequence[Server]) -> _Burst:
        def total(metric: str) -> float:
            return sum(server.metric(metric) for server in servers)

        def cpu_ms() -> tuple[float, float]:
            ours = sum(cpu_seconds(server.process.pid) for server in servers)
            return cpu_seconds(self.plane.apiserver_pid) * 1000, ours * 1000

        written_before = total("gpugate_ledger_written_bytes_total")
        cpu_before, began = cpu_ms(), time.monotonic()
        errors = self._create_all(pods)
        rate = (len(pods) - len(errors)) / (time.monotonic() - began)
        theirs, ours = ((after - before) / len(pods) for after, before in zip(cpu_ms(), cpu_before, strict=True))
        if errors:
            progress(f"  {len(errors)} errors, such as: {errors[0]}")
        # The writes that drop the reservations are part of the cost. Those of failed creates stay for a minute.
        eventually(lambda: total("gpugate_ledger_reservations") == 0, "the ledger to empty", timeout=90, interval=0.2)
        written = total("gpugate_ledger_written_bytes_total") - written_before
        require(written or not servers, "gpugate wrote no ledger")
        return _Burst(rate, errors, theirs, ours, written / len(pods))

    def lone_create_ms(self, pod: Object) -> float:
        time.sleep(0.01)
        began = time.monotonic()
        self.sender.create(pod)
        return (time.monotonic() - began) * 1000


def measure(directory: Path, quick: bool) -> list[Row]:
    held, count, rounds = (200, 100, 1) if quick else (5000, 500, 7)
    bursts: dict[tuple[_Webhook, str], list[_Burst]] = defaultdict(list)
    lone: dict[_Webhook, list[float]] = defaultdict(list)
    with ControlPlane(directory / "real", controllers=()) as plane:
        rig = _Rig(plane)
        progress(f"  creating {held:,} pods")
        create_entries(plane.api, Cluster(nodes=100, pods=held, gpu_pods=held, quotas=1).entries())
        rig.register("Mutating", "mutate")
        rig.register("Validating", "validate")
        for number, webhook in itertools.product(range(rounds), _WEBHOOKS):
            empty = f"empty-{number}-{_WEBHOOKS.index(webhook)}"
            plane.api.create_namespace(empty)
            plane.api.create(objects.quota("gpus", large_cluster.ROOMY_LIMITS, empty))
            with rig.replicas(webhook) as servers:
                # Whichever goes first meets fresh replicas, so they take turns.
                cases = [("empty", empty), ("busy", _BUSY)] if webhook.patches else [("empty", empty)]
                for name, namespace in reversed(cases) if number % 2 else cases:
                    burst = rig.burst([_new_pod(namespace, webhook) for _ in range(count)], servers)
                    progress(f"  round {number + 1} of {rounds}, {webhook}, {name}: {burst.rate:.0f}/s")
                    bursts[webhook, name].append(burst)
                lone[webhook] += [rig.lone_create_ms(_new_pod(empty, webhook)) for _ in range(count // 10)]

    def rate_rows(patches: bool, name: str, where: str) -> list[Row]:
        return _rate_rows(where, patches, *(bursts[_Webhook(ours, patches), name] for ours in (True, False)))

    return [
        *rate_rows(True, "empty", "in an empty limited namespace"),
        *rate_rows(True, "busy", f"in one that holds {held:,} GPU pods"),
        *rate_rows(False, "empty", "with `annotate: false` and pods that need no edit"),
        *(_latency_row(patches, *(lone[_Webhook(ours, patches)] for ours in (True, False))) for patches in _TARGETS),
        _ledger_row(held, *(bursts[_WEBHOOKS[0], name] for name in ("busy", "empty"))),
    ]


def _new_pod(namespace: str, webhook: _Webhook) -> Object:
    serial = next(_serials)
    spec = {} if webhook.patches else {"schedulerName": "hami-scheduler"}
    pod = lifelike.manifest(f"new-{serial:06}", namespace, review.MIB, **spec)
    pod["metadata"]["labels"][_REPLICA_LABEL] = str(serial % _REPLICAS)
    return pod


def _other(patches: bool) -> str:
    return "a webhook that only sends the same patch" if patches else "a webhook that allows everything"


def _rate_rows(where: str, patches: bool, ours: Sequence[_Burst], theirs: Sequence[_Burst]) -> list[Row]:
    require(not any(burst.errors for burst in theirs), "creates failed although all was allowed")
    rate, baseline = (statistics.median(burst.rate for burst in bursts) for bursts in (ours, theirs))
    # Each round's two bursts are close in time, and the machine's speed drifts.
    ratios = [one.rate / other.rate for one, other in zip(ours, theirs, strict=True)]
    ratio, errors = statistics.median(ratios), sum(len(burst.errors) for burst in ours)
    with_us, without = (statistics.median(burst.api_server_ms_each for burst in bursts) for bursts in (ours, theirs))
    own = statistics.median(burst.gpugate_ms_each for burst in ours)
    return [
        Row(
            f"Creates by {_CLIENTS} clients through {_REPLICAS} replicas, {where}",
            f"at least {_TARGETS[patches]}x {_other(patches)}; no error",
            f"{ratio:.2f}x (rounds: {min(ratios):.2f} to {max(ratios):.2f}); "
            f"{rate:.0f}/s against {baseline:.0f}/s; {errors} errors",
            ratio >= _TARGETS[patches] and errors == 0,
        ),
        Row(
            "CPU for each of those",
            "",
            f"API server {with_us:.2f} ms against {without:.2f}; the replicas {own:.2f} ms",
            None,
        ),
    ]


def _latency_row(patches: bool, ours: Sequence[float], theirs: Sequence[float]) -> Row:
    (median, p99), (base_median, base_p99) = (
        statistics.quantiles(each, n=100, method="inclusive")[49::49] for each in (ours, theirs)
    )
    return Row(
        f"Time added to a lone create, beside {_other(patches)}",
        "",
        f"median {median - base_median:+.1f} ms on {base_median:.1f}; p99 {p99 - base_p99:+.1f} ms on {base_p99:.1f}",
        None,
    )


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
