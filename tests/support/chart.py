"""The real chart on a real control plane, with local processes in place of its pods."""

import base64
import json
from contextlib import ExitStack, closing
from pathlib import Path

from support import objects
from support.api import Json, eventually
from support.balancer import Balancer, Endpoint
from support.binary import ROOT
from support.control_plane import ControlPlane
from support.proxy import ApiProxy
from support.server import Server

NAME = "gpugate"
NAMESPACE = "gpugate"
SECRET = f"/api/v1/namespaces/{NAMESPACE}/secrets/{NAME}-tls"
CONFIG_MAPS = f"/api/v1/namespaces/{NAMESPACE}/configmaps"
WEBHOOK_CONFIGURATIONS = tuple(
    f"/apis/admissionregistration.k8s.io/v1/{phase}webhookconfigurations/{NAME}" for phase in ("mutating", "validating")
)
CHART = ROOT / "charts" / NAME
LOCAL_FLAGS = ("--listen=127.0.0.1:0", "--health-listen=127.0.0.1:0", "--shutdown-delay=0s")


class Release:
    """Replicas run with the Deployment's arguments, the ConfigMap's files and the ServiceAccount's token."""

    def __init__(self, control_plane: ControlPlane) -> None:
        self.control_plane = control_plane
        self.api = control_plane.api
        self.balancer = Balancer()
        self.replicas: list[Server] = []
        self.token = ""
        self._values: Json | None = None
        self._arguments: list[str] = []
        self._started = ExitStack()
        self._folder = control_plane.directory / "release"
        self._folder.mkdir()
        self.api.create_namespace(NAMESPACE)

    def up(self, values: Json | None = None, replicas: int = 1) -> list[Server]:
        """Installs the chart, starts replicas and waits until the API server reaches them."""
        self.install(values)
        started = [self.start_replica() for _ in range(replicas)]
        self.await_admission()
        return started

    def install(self, values: Json | None = None, chart: Path = CHART) -> None:
        """Keeps the release of an earlier test if its values are the same."""
        values = values or {}
        if values == self._values and chart == CHART:
            return
        self.uninstall()
        self._helm("install", NAME, str(chart), "-f", "-", f"--set=service.port={self.balancer.port}",
                   stdin=json.dumps(values))  # fmt: skip
        self._values = values
        # Endpoints cannot hold a loopback address. The name that the API server verifies stays the Service's.
        route = {"spec": {"type": "ExternalName", "externalName": "127.0.0.1"}}
        self.api.patch(f"/api/v1/namespaces/{NAMESPACE}/services/{NAME}", route)
        self._read_deployment()

    def upgrade(self, *flags: str) -> None:
        self._helm("upgrade", NAME, str(CHART), "--reset-then-reuse-values", *flags)
        self._read_deployment()

    def roll_back(self) -> None:
        self._helm("rollback", NAME)
        self._read_deployment()

    def helm_uninstall(self) -> None:
        if self._values is not None:
            self._values = None
            self._helm("uninstall", NAME)

    def uninstall(self) -> None:
        """Also removes the Secret, which gpugate made and Helm does not know of."""
        self.helm_uninstall()
        self.api.delete(SECRET)

    def start_replica(
        self,
        *flags: str,
        proxy: ApiProxy | None = None,
        kubeconfig: Path | None = None,
        wait_ready: bool = True,
        binary: Path | None = None,
    ) -> Server:
        """`flags`, written as --name=value, replace the Deployment's."""
        kubeconfig = kubeconfig or self.control_plane.kubeconfig_for(
            self._folder / f"replica-{len(self.replicas)}.kubeconfig",
            {"token": self.token},
            proxy.url if proxy else None,
        )
        by_name = {flag.partition("=")[0]: flag for flag in (*self._arguments, *LOCAL_FLAGS, *flags)}
        replica = Server(*by_name.values(), f"--kubeconfig={kubeconfig}", wait_ready=wait_ready, binary=binary)
        self.replicas.append(self._started.enter_context(replica))
        self.balancer.endpoints.append(Endpoint(replica.port, replica.health_port))
        return replica

    def start_proxy(self) -> ApiProxy:
        return self._started.enter_context(closing(ApiProxy(self.control_plane)))

    def running(self) -> list[Server]:
        return [replica for replica in self.replicas if replica.process.poll() is None]

    def await_admission(self) -> None:
        """Waits until every running replica is in the balancer, and a dry run passes through both webhooks."""
        running = self.running()
        wanted = [Endpoint(replica.port, replica.health_port) for replica in running]
        self.balancer.endpoints = wanted
        eventually(lambda: self.balancer.ready == wanted, "every replica to be ready", timeout=60, interval=0.01)
        probe = objects.pod("probe", {"gpu": 1, "gpumem": 1}, namespace="default")

        def reviews(endpoint: str) -> float:
            return sum(replica.metric("gpugate_reviews_total", endpoint=endpoint) for replica in running)

        def reaches_both() -> bool:
            before = {endpoint: reviews(endpoint) for endpoint in ("mutate", "validate")}
            self.api.try_create(probe, dry_run=True)
            return all(reviews(endpoint) > count for endpoint, count in before.items())

        eventually(reaches_both, "the API server to call both webhooks")
        self.balancer.drop_connections()

    def cut_off(self) -> None:
        """Takes the replicas out of the Service. With no connection open they stop at once."""
        self.balancer.endpoints, self.balancer.ready = [], []
        self.balancer.drop_connections()

    def stop_replicas(self) -> None:
        """Fails if one crashed or printed a sanitizer report."""
        self.cut_off()
        self.replicas = []
        self._started.close()

    def secret(self) -> dict[str, bytes]:
        stored = self.api.find(SECRET) or {}
        return {key: base64.b64decode(value) for key, value in stored.get("data", {}).items()}

    def ca_bundles(self) -> set[bytes]:
        """The distinct caBundle values over all entries of both configurations."""
        entries = [entry for path in WEBHOOK_CONFIGURATIONS for entry in self.api.get(path)["webhooks"]]
        return {base64.b64decode(entry["clientConfig"].get("caBundle", "")) for entry in entries}

    def set_ca_bundles(self, bundle: bytes) -> None:
        self.set_on_every_entry("clientConfig/caBundle", base64.b64encode(bundle).decode())

    def set_on_every_entry(self, field: str, value: object) -> None:
        for path in WEBHOOK_CONFIGURATIONS:
            indexes = range(len(self.api.get(path)["webhooks"]))
            self.api.patch(path, [{"op": "add", "path": f"/webhooks/{i}/{field}", "value": value} for i in indexes])

    def _read_deployment(self) -> None:
        spec = self.api.get(f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/{NAME}")["spec"]["template"]["spec"]
        (container,) = spec["containers"]
        (mount,) = container["volumeMounts"]
        (volume,) = spec["volumes"]
        for name, text in self.api.get(f"{CONFIG_MAPS}/{volume['configMap']['name']}")["data"].items():
            (self._folder / name).write_text(text)
        subcommand, *arguments = container["args"]
        assert subcommand == "serve"
        self._arguments = [argument.replace(mount["mountPath"], str(self._folder)) for argument in arguments]
        self.token = self.api.service_account_token(NAMESPACE, spec["serviceAccountName"])

    def _helm(self, *arguments: str, stdin: str = "") -> None:
        done = self.control_plane.run("helm", f"--namespace={NAMESPACE}", *arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
