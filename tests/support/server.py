"""Runs `gpugate serve` on loopback and talks to it."""

import base64
import copy
import http.client
import json
import re
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self, TypeVar

from support.binary import clean_environment, gpugate_path, has_sanitizer_report
from support.lifelike import encode
from support.objects import Object, review

HOST = "127.0.0.1"
JSON_HEADERS = {"Content-Type": "application/json"}
_DEFAULT_FLAGS = {"--listen": f"{HOST}:0", "--health-listen": f"{HOST}:0", "--shutdown-delay": "0s"}

T = TypeVar("T")


def wait_for(probe: Callable[[], T | None], what: str, timeout: float = 20) -> T:
    """Polls until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (found := probe()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.02)
    return found


def unverified_context() -> ssl.SSLContext:
    """For a server whose certificate is a throw-away one."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def patch_of(response: Object) -> list[Object]:
    if "patch" not in response:
        return []
    assert response["patchType"] == "JSONPatch"
    return list(json.loads(base64.b64decode(response["patch"], validate=True)))


def apply_patch(document: Object, patch: Sequence[Object]) -> Object:
    """RFC 6902 add, replace and remove. A missing parent or target is an error, as it is for the API server."""
    patched = copy.deepcopy(document)
    for operation in patch:
        assert operation["op"] in ("add", "replace", "remove") and not re.search("~(?![01])", operation["path"]), (
            operation
        )
        *steps, last = (step.replace("~1", "/").replace("~0", "~") for step in operation["path"].split("/")[1:])
        parent: Any = patched
        for step in steps:
            parent = parent[int(step) if isinstance(parent, list) else step]
        key: Any = last
        if isinstance(parent, list):
            key = len(parent) if last == "-" else int(last)
            assert 0 <= key <= len(parent), operation
        if operation["op"] != "add":
            del parent[key]
        if operation["op"] != "remove" and isinstance(parent, list):
            parent.insert(key, operation["value"])
        elif operation["op"] != "remove":
            parent[key] = operation["value"]
    return patched


class Server:
    """One `gpugate serve` process, started at once. Use it in a `with` block, or call stop() or kill().

    Both addresses are free loopback ports and the shutdown delay is 0, unless `flags` say otherwise.
    `launcher` goes in front of the command, as in ("taskset", "-c", "0").
    """

    def __init__(
        self,
        *flags: str | Path,
        wait_ready: bool = True,
        env: Mapping[str, str] | None = None,
        launcher: Sequence[str] = (),
        tls: ssl.SSLContext | None = None,
        binary: Path | None = None,
    ) -> None:
        given = {str(flag).partition("=")[0] for flag in flags}
        defaults = [word for flag in _DEFAULT_FLAGS.items() if flag[0] not in given for word in flag]
        self.tls = tls or unverified_context()
        self._killed = False
        self._folder = tempfile.TemporaryDirectory(prefix="gpugate-serve-")
        self._log = Path(self._folder.name, "stderr")
        self._final_log: str | None = None
        with self._log.open("wb") as log:
            command = [*launcher, binary or gpugate_path(), "serve", *defaults, *flags]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=log, env=clean_environment(env))
        try:
            listening = wait_for(lambda: self._while_alive(self.logs("listening")), "the listening line", 60)[0]
            self.port, self.health_port = (int(listening[key].rpartition(":")[2]) for key in ("webhook", "health"))
            if wait_ready:
                self.wait_ready()
        except BaseException:
            self.kill()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _while_alive(self, found: T) -> T:
        assert found or self.process.poll() is None, f"gpugate exited with {self.process.returncode}:\n{self.stderr()}"
        return found

    def ready(self) -> bool:
        try:
            return self.get("/readyz")[0] == 200
        except OSError:
            return False

    def wait_ready(self, timeout: float = 60) -> None:
        wait_for(lambda: self._while_alive(self.ready()), "/readyz", timeout)

    def stop(self, timeout: float = 30) -> None:
        """Sends SIGTERM if the process still runs. Fails on a sanitizer report, or on any end but exit 0 or kill()."""
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(timeout)
        finally:
            self._end()
        log = self.stderr()
        assert not has_sanitizer_report(log), log[-20000:]
        assert self._killed or self.process.returncode == 0, f"exit {self.process.returncode}:\n{log[-4000:]}"

    def kill(self) -> None:
        """SIGKILL, on purpose."""
        self._killed = self._killed or self.process.poll() is None
        self._end()

    def _end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._final_log = self.stderr()
        self._folder.cleanup()

    def stderr(self) -> str:
        return self._log.read_bytes().decode(errors="replace") if self._final_log is None else self._final_log

    def logs(self, msg: str | None = None) -> list[Object]:
        """The complete log lines so far, or those with this `msg`."""
        entries = (json.loads(line) for line in self.stderr().split("\n")[:-1] if line.startswith("{"))
        return [entry for entry in entries if msg is None or entry["msg"] == msg]

    def get(self, path: str) -> tuple[int, str]:
        """Status and body from the health address."""
        with closing(http.client.HTTPConnection(HOST, self.health_port, timeout=10)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def samples(self) -> list[tuple[str, dict[str, str], float]]:
        """Name, labels and value of every sample in /metrics."""
        found = re.findall(r"^(\w+)(?:\{(.*)\})? (\S+)$", self.get("/metrics")[1], re.MULTILINE)
        return [
            (name, dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels)), float(value))
            for name, labels, value in found
        ]

    def metric(self, name: str, /, **labels: str) -> float:
        """The sum of the samples that have these labels; 0 if there are none."""
        return sum(value for each, has, value in self.samples() if each == name and labels.items() <= has.items())

    def connect(self, timeout: float = 30) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(HOST, self.port, context=self.tls, timeout=timeout)

    def tls_socket(self, context: ssl.SSLContext | None = None, timeout: float = 30) -> ssl.SSLSocket:
        """A connection past its handshake, for tests that write HTTP by hand."""
        with socket.create_connection((HOST, self.port), timeout) as plain:
            return (context or self.tls).wrap_socket(plain, server_hostname=HOST)

    def request(
        self, path: str, body: bytes | None, method: str = "POST", headers: Mapping[str, str] = JSON_HEADERS
    ) -> tuple[int, bytes]:
        """Status and body of one request on a new TLS connection."""
        with closing(self.connect()) as connection:
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.read()

    def post(self, path: str, sent: Object) -> Object:
        """Sends an AdmissionReview, checks the answer's envelope and returns its `response`."""
        status, body = self.request(path, encode(sent))
        assert status == 200, f"HTTP {status}: {body!r}"
        answer = json.loads(body)
        assert (answer["apiVersion"], answer["kind"]) == (sent["apiVersion"], "AdmissionReview"), answer
        assert answer["response"]["uid"] == sent["request"]["uid"], answer
        return dict(answer["response"])

    def validate(self, subject: Object, old: Object | None = None, dry_run: bool = False) -> Object:
        return self.post("/validate", review(subject, old, dry_run=dry_run))

    def mutate(self, subject: Object, dry_run: bool = False) -> Object:
        """The object with /mutate's patch applied."""
        sent = review(subject, dry_run=dry_run)
        response = self.post("/mutate", sent)
        assert response["allowed"], response
        return apply_patch(sent["request"]["object"], patch_of(response))

    def admit(self, subject: Object, dry_run: bool = False) -> Object:
        """Both phases of a create, in the API server's order. Returns /validate's response."""
        return self.validate(self.mutate(subject, dry_run), dry_run=dry_run)
