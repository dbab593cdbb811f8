"""A throw-away control plane on loopback: real etcd, kube-apiserver and kube-controller-manager, and no kubelet."""

import contextlib
import json
import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from support.api import Api, Json, eventually

TOOLS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", "helm", "openssl")
# Node lifecycle and pod collection stay off: they would taint our nodes and remove pods, for want of a kubelet.
CONTROLLERS = (
    "serviceaccount",
    "namespace",
    "resourcequota",
    "deployment",
    "replicaset",
    "garbagecollector",
    "clusterrole-aggregation",
)

_ports_given: set[int] = set()


class MissingToolError(Exception):
    pass


def find_tool(name: str) -> str:
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    found = (assets and shutil.which(name, path=assets)) or shutil.which(name)
    if not found:
        raise MissingToolError(
            f"{name} is not in $KUBEBUILDER_ASSETS or on PATH. Put micromamba, mamba or conda on PATH and run "
            "./dev test, which installs it from environment.yml, or point KUBEBUILDER_ASSETS at a folder that has it."
        )
    return found


def isolated_environment(**extra: str) -> dict[str, str]:
    """The environment without anything that could lead a child to the developer's own cluster or to a proxy."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("KUBECONFIG", "KUBERNETES_", "HELM_", "ETCD_")) and not name.lower().endswith("_proxy")
    }
    return kept | extra


def free_port() -> int:
    """A port below the ephemeral range, where no outgoing connection can take it before it is used."""
    for port in random.SystemRandom().sample(range(15000, 32000), 200):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in _ports_given:
                _ports_given.add(port)
                return port
    raise OSError("no free port on 127.0.0.1")


def make_certificate(
    stem: Path, subject: str, issuer: Path | None = None, extensions: Sequence[str] = (), is_ca: bool = False
) -> tuple[Path, Path]:
    """Writes STEM.crt and STEM.key, signed by the pair at the stem `issuer`. With no issuer it is a CA."""
    certificate, key = stem.with_suffix(".crt"), stem.with_suffix(".key")
    command = [find_tool("openssl"), "req", "-x509", "-config", os.devnull, "-noenc", "-days", "2", "-subj", subject]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", str(key), "-out", str(certificate)]
    if issuer:
        command += ["-CA", str(issuer.with_suffix(".crt")), "-CAkey", str(issuer.with_suffix(".key"))]
        extensions = [*extensions, "authorityKeyIdentifier=keyid"]
    if issuer and not is_ca:
        extensions = [*extensions, "basicConstraints=CA:FALSE"]
    else:
        extensions = [*extensions, "basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign,digitalSignature"]
    for extension in [*extensions, "subjectKeyIdentifier=hash"]:
        command += ["-addext", extension]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    return certificate, key


def write_kubeconfig(path: Path, cluster: Json, user: Json) -> Path:
    document = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    }
    path.write_text(json.dumps(document, indent=1))
    path.chmod(0o600)
    return path


class ControlPlane:
    """Use as a context manager. `api` and `kubeconfig` are the administrator's; logs are NAME.log in `directory`."""

    def __init__(
        self, directory: Path, controllers: Sequence[str] = CONTROLLERS, apiserver_flags: Sequence[str] = ()
    ) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.ca_file, _ = make_certificate(directory / "ca", "/CN=test-ca")
        self.certificate_file, self.key_file = self.issue("server", "/CN=apiserver", "subjectAltName=IP:127.0.0.1")
        self.token = secrets.token_hex(16)
        self.kubeconfig = self.kubeconfig_for(directory / "admin.kubeconfig", {"token": self.token})
        self.api = Api(self.url, self.ca_file, self.token)
        self._etcd_url = f"http://127.0.0.1:{free_port()}"
        self._controllers = controllers
        self._apiserver_flags = apiserver_flags
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        (self.directory / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        make_certificate(self.directory / "accounts", "/CN=service-accounts")
        self._start_etcd()
        self._start_apiserver()
        if self._controllers:
            self._start_controller_manager()

    def stop(self) -> None:
        self.api.close()
        for name in list(self._processes):
            self._kill(name)
        shutil.rmtree(self.directory / "etcd", ignore_errors=True)

    @property
    def apiserver_pid(self) -> int:
        return self._processes["kube-apiserver"].pid

    def restart_apiserver(self) -> None:
        self._kill("kube-apiserver")
        self.api.close()
        self._start_apiserver()

    @contextlib.contextmanager
    def etcd_paused(self) -> Iterator[None]:
        self._processes["etcd"].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._processes["etcd"].send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def scheduling(self) -> Iterator[None]:
        self._spawn("kube-scheduler", f"--kubeconfig={self.kubeconfig}", "--secure-port=0", "--leader-elect=false")
        try:
            yield
        finally:
            self._kill("kube-scheduler")

    def issue(self, name: str, subject: str, *extensions: str) -> tuple[Path, Path]:
        """A certificate and key from the CA that signs the API server's, and that it trusts for clients."""
        return make_certificate(self.directory / name, subject, self.directory / "ca", extensions)

    def kubeconfig_for(self, path: Path, user: Json, url: str | None = None) -> Path:
        """A kubeconfig with other credentials, or one that goes through the proxy at `url`."""
        return write_kubeconfig(path, {"server": url or self.url, "certificate-authority": str(self.ca_file)}, user)

    def environment(self, **extra: str) -> dict[str, str]:
        """For kubectl and helm: their caches and settings stay in our directory."""
        home = str(self.directory / "home")
        folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), home)
        return isolated_environment(**(folders | extra))

    def run(self, tool: str, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs kubectl or helm as the administrator."""
        command = [find_tool(tool), "--kubeconfig", str(self.kubeconfig), *arguments]
        return subprocess.run(
            command, input=stdin, env=self.environment(), capture_output=True, text=True, timeout=120, check=False
        )

    def kubectl(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return self.run("kubectl", *arguments, stdin=stdin)

    def _start_etcd(self) -> None:
        peer = f"http://127.0.0.1:{free_port()}"
        self._spawn(
            "etcd",
            f"--data-dir={self.directory / 'etcd'}",
            f"--listen-client-urls={self._etcd_url}",
            f"--advertise-client-urls={self._etcd_url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )

    def _start_apiserver(self) -> None:
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={self._etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={self.certificate_file}",
            f"--tls-private-key-file={self.key_file}",
            f"--client-ca-file={self.ca_file}",
            f"--token-auth-file={self.directory / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            "--allow-privileged",
            # The API server dials a webhook's Service even when nothing routes it, and that must stay on this machine.
            "--service-cluster-ip-range=127.96.0.0/24",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={self.directory / 'accounts.crt'}",
            f"--service-account-signing-key-file={self.directory / 'accounts.key'}",
            "--disable-admission-plugins=TaintNodesByCondition",
            *self._apiserver_flags,
        )
        self._await("/readyz")
        self._await("/api/v1/namespaces/default")

    def _start_controller_manager(self) -> None:
        self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
            f"--controllers={','.join(self._controllers)}",
            "--kube-api-qps=500",
            "--kube-api-burst=1000",
        )
        if "serviceaccount" in self._controllers:
            self._await("/api/v1/namespaces/default/serviceaccounts/default")

    def _spawn(self, name: str, *flags: str) -> None:
        with (self.directory / f"{name}.log").open("ab") as log:
            self._processes[name] = subprocess.Popen(
                [find_tool(name), *flags], stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self.environment()
            )

    def _kill(self, name: str) -> None:
        process = self._processes.pop(name)
        process.kill()
        process.wait()

    def _await(self, path: str) -> None:
        def answers() -> bool:
            for name, process in self._processes.items():
                if process.poll() is not None:
                    raise RuntimeError(f"{name} exited:\n{(self.directory / f'{name}.log').read_text()[-3000:]}")
            try:
                return self.api.request("GET", path).ok
            except OSError:
                return False

        eventually(answers, f"{path} (logs are in {self.directory})", timeout=120, interval=0.2)
