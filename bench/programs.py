"""Starts the servers that gpugate is compared with: the floor and OPA."""

import contextlib
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.binary import ROOT, clean_environment
from support.control_plane import free_port, make_certificate
from support.server import HOST, wait_for

from bench.report import MeasurementError, require


@dataclass(frozen=True)
class Certificate:
    """Every server in a comparison gets the same one, so that TLS costs them the same."""

    ca_file: Path
    certificate_file: Path
    key_file: Path

    @property
    def flags(self) -> list[str]:
        """gpugate and OPA spell these alike."""
        return ["--tls-cert-file", str(self.certificate_file), "--tls-private-key-file", str(self.key_file)]


@dataclass(frozen=True)
class Listener:
    pid: int
    port: int


def issue_certificate(directory: Path) -> Certificate:
    authority = directory / "webhook-ca"
    ca_file, _ = make_certificate(authority, "/CN=bench-ca")
    pair = make_certificate(directory / "webhook", "/CN=bench", authority, [f"subjectAltName=IP:{HOST}"])
    return Certificate(ca_file, *pair)


def installed(name: str, source: str) -> str:
    found = shutil.which(name)
    if not found:
        raise MeasurementError(f"{name} is not on PATH: it comes from {source}, and ./dev bench installs it")
    return found


@contextlib.contextmanager
def floor(
    certificate: Certificate, port: int, *, echo: bool = False, patch: str = "", launcher: Sequence[str] = ()
) -> Iterator[Listener]:
    """With `echo` it returns each request's UID, which makes it a webhook that allows everything.

    It then also answers /mutate with `patch`, which is in base64.
    """
    path = Path(os.environ.get("GPUGATE_FLOOR") or ROOT / "build" / "gpugate-floor").absolute()
    require(path.is_file(), f"{path} does not exist: run ./dev bench, or set GPUGATE_FLOOR")
    command = [str(path), str(certificate.certificate_file), str(certificate.key_file), str(port)]
    with _listening([*launcher, *command, *(["echo", patch] if echo else [])], port) as listener:
        yield listener


@contextlib.contextmanager
def opa(certificate: Certificate, data_file: Path, launcher: Sequence[str]) -> Iterator[Listener]:
    port = free_port()
    # Left to its defaults, OPA logs every request and asks the internet for its latest version.
    flags = ["--server", f"--addr={HOST}:{port}", "--log-level=error", "--skip-version-check", *certificate.flags]
    policy = Path(__file__).with_name("quota.rego")
    command = [*launcher, installed("opa", "conda-forge"), "run", *flags, str(policy), str(data_file)]
    with _listening(command, port) as listener:
        yield listener


def opa_version() -> str:
    command = [installed("opa", "conda-forge"), "version"]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout.split()[1]


@contextlib.contextmanager
def _listening(command: Sequence[str], port: int) -> Iterator[Listener]:
    def accepts() -> bool:
        require(process.poll() is None, f"exit {process.returncode} from: {' '.join(command)}")
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=clean_environment()) as process:
        try:
            wait_for(accepts, f"a listener on port {port}")
            yield Listener(process.pid, port)
        finally:
            process.kill()
