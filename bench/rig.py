"""A real API server behind three webhook replicas, and clients that create pods through it."""

import base64
import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from support import chart, lifelike
from support.api import eventually
from support.control_plane import ControlPlane, free_port
from support.objects import Object
from support.server import HOST, Server

from bench import programs, review
from bench.process import cpu_seconds
from bench.report import progress, require

CLIENTS = 50
REPLICAS = 3
_REPLICA_LABEL = "example.com/replica"
_UNLIMITED = "warm-up"

_serials = itertools.count()


class Webhook(NamedTuple):
    is_gpugate: bool
    # If it does not, its pods name their scheduler themselves, and gpugate has `annotate: false`.
    patches: bool


class Burst(NamedTuple):
    rate: float
    errors: list[str]
    api_server_ms_each: float
    gpugate_ms_each: float
    ledger_bytes_each: float


class Rig:
    """The chart's service account, rights and priority level, and webhook configurations of the benchmark's own."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.certificate = programs.issue_certificate(plane.directory)
        self.ports = [free_port() for _ in range(REPLICAS)]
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
    def replicas(self, webhook: Webhook) -> Iterator[list[Server]]:
        """The webhooks take turns on the same ports, so the others' rounds do not pay for gpugate's watches."""
        probe = new_pod(_UNLIMITED, webhook)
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
            errors = self._create_all([new_pod(_UNLIMITED, webhook) for _ in range(2 * CLIENTS)], dry_run=True)
            require(not errors, f"a dry run failed: {errors[:1]}")
            yield servers

    def _create_all(self, pods: Sequence[Object], dry_run: bool = False) -> list[str]:
        with ThreadPoolExecutor(CLIENTS) as clients:
            replies = clients.map(lambda pod: self.sender.try_create(pod, dry_run), pods)
            return [reply.message for reply in replies if not reply.ok]

    def burst(self, pods: Sequence[Object], servers: Sequence[Server]) -> Burst:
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
        return Burst(rate, errors, theirs, ours, written / len(pods))

    def lone_create_ms(self, pod: Object) -> float:
        time.sleep(0.01)
        began = time.monotonic()
        self.sender.create(pod)
        return (time.monotonic() - began) * 1000


def new_pod(namespace: str, webhook: Webhook) -> Object:
    serial = next(_serials)
    spec = {} if webhook.patches else {"schedulerName": "hami-scheduler"}
    pod = lifelike.manifest(f"new-{serial:06}", namespace, review.MIB, **spec)
    pod["metadata"]["labels"][_REPLICA_LABEL] = str(serial % REPLICAS)
    return pod
