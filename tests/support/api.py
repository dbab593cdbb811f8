"""A small Kubernetes API client, fast enough to send bursts, and polling with a deadline."""

import http.client
import json
import select
import ssl
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

Json = dict[str, Any]
T = TypeVar("T")

CLUSTER_SCOPED = {
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "FlowSchema",
    "GPUBudget",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PriorityClass",
    "Queue",
    "RuntimeClass",
    "ValidatingWebhookConfiguration",
}
MERGE_PATCH = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"


def eventually(probe: Callable[[], T], what: str, timeout: float = 20, interval: float = 0.05) -> T:
    """Returns the probe's first true result, or fails with `what` and the last one."""
    deadline = time.monotonic() + timeout
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what}; last saw {result!r}")
        time.sleep(interval)
    return result


def becomes(probe: Callable[[], T], wanted: T, timeout: float = 20) -> None:
    """Waits until the probe returns `wanted`, or fails with what it returned last."""
    deadline = time.monotonic() + timeout
    while (result := probe()) != wanted:
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {wanted!r}; last saw {result!r}")
        time.sleep(0.05)


def collection_path(api_version: str, kind: str, namespace: str | None = None) -> str:
    root = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
    scope = f"/namespaces/{namespace}" if namespace and kind not in CLUSTER_SCOPED else ""
    return f"{root}{scope}/{kind.lower()}{'es' if kind.endswith('s') else 's'}"


def collection_of(manifest: Json) -> str:
    return collection_path(manifest["apiVersion"], manifest["kind"], manifest["metadata"].get("namespace", "default"))


def path_of(manifest: Json) -> str:
    return f"{collection_of(manifest)}/{manifest['metadata']['name']}"


class Reply:
    """One answer of the API server, whether it succeeded or not."""

    def __init__(self, status: int, text: str, warnings: list[str]) -> None:
        self.status = status
        self.text = text
        self.warnings = warnings

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def body(self) -> Json:
        document: Json = json.loads(self.text)
        return document

    @property
    def message(self) -> str:
        """Why the request failed; empty if it did not."""
        if self.ok:
            return ""
        return str(self.body.get("message", "")) if self.text.startswith("{") else self.text

    def checked(self) -> Json:
        if not self.ok:
            raise ApiError(self)
        return self.body

    def __repr__(self) -> str:
        return f"Reply({self.status}, {self.message!r}, warnings={self.warnings})"


class ApiError(Exception):
    def __init__(self, reply: Reply) -> None:
        super().__init__(f"HTTP {reply.status}: {reply.message}")
        self.reply = reply


class Api:
    """Safe to share between threads: each request borrows an idle keep-alive connection or opens one."""

    def __init__(self, url: str, ca_file: Path, token: str) -> None:
        self._server = url, ca_file
        self._address = urlsplit(url).netloc
        self._tls = ssl.create_default_context(cafile=ca_file)
        self._token = token
        self._idle: list[http.client.HTTPSConnection] = []
        self._lock = threading.Lock()

    def request(self, method: str, path: str, body: object = None, content_type: str = "application/json") -> Reply:
        """Sends once and never retries, so that a test sees every failure."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        connection = self._borrow()
        try:
            connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
            response = connection.getresponse()
            text = response.read().decode()
        except BaseException:
            connection.close()
            raise
        with self._lock:
            self._idle.append(connection)
        # A warning header reads: 299 - "text"
        warnings = [json.loads(line.split(" ", 2)[2]) for line in response.headers.get_all("Warning", [])]
        return Reply(response.status, text, warnings)

    def try_create(self, manifest: Json, dry_run: bool = False) -> Reply:
        return self.request("POST", collection_of(manifest) + ("?dryRun=All" if dry_run else ""), manifest)

    def create(self, manifest: Json) -> Json:
        return self.try_create(manifest).checked()

    def get(self, path: str) -> Json:
        return self.request("GET", path).checked()

    def find(self, path: str) -> Json | None:
        reply = self.request("GET", path)
        return None if reply.status == 404 else reply.checked()

    def items(self, path: str) -> list[Json]:
        return list(self.get(path)["items"])

    def try_patch(self, path: str, patch: Json | list[Json]) -> Reply:
        """An object is a merge patch, and a list a JSON patch."""
        return self.request("PATCH", path, patch, JSON_PATCH if isinstance(patch, list) else MERGE_PATCH)

    def patch(self, path: str, patch: Json | list[Json]) -> Json:
        return self.try_patch(path, patch).checked()

    def delete(self, path: str) -> None:
        """Deletes an object or a collection, with no grace period: no kubelet is there to end one."""
        reply = self.request("DELETE", path, {"gracePeriodSeconds": 0})
        if reply.status != 404:
            reply.checked()

    def create_namespace(self, name: str, labels: dict[str, str] | None = None) -> None:
        """Also makes the `default` ServiceAccount, without which pods are refused."""
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}})
        account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": name}}
        reply = self.try_create(account)
        if reply.status != 409:
            reply.checked()

    def service_account_token(self, namespace: str, name: str) -> str:
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token"
        return str(self.request("POST", path, {"spec": {"expirationSeconds": 7200}}).checked()["status"]["token"])

    def as_operator(self, namespace: str) -> "Api":
        """A client that may create pods anywhere. Unlike the administrator, it waits its turn in the API server."""
        rbac = "rbac.authorization.k8s.io"
        own = {"apiVersion": f"{rbac}/v1", "metadata": {"name": f"operator-{namespace}"}}
        account = {"kind": "ServiceAccount", "name": "operator", "namespace": namespace}
        self.create(
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "operator", "namespace": namespace}}
        )
        self.create(
            own
            | {
                "kind": "ClusterRole",
                "rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["create", "list"]}],
            }
        )
        role = {"apiGroup": rbac, "kind": "ClusterRole", "name": f"operator-{namespace}"}
        self.create(own | {"kind": "ClusterRoleBinding", "roleRef": role, "subjects": [account]})
        operator = Api(*self._server, self.service_account_token(namespace, "operator"))
        eventually(lambda: operator.request("GET", f"/api/v1/namespaces/{namespace}/pods?limit=1").ok, "its rights")
        return operator

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def _borrow(self) -> http.client.HTTPSConnection:
        with self._lock:
            while self._idle:
                connection = self._idle.pop()
                if connection.sock and not _has_input(connection.sock.fileno()):
                    return connection
                connection.close()
        return http.client.HTTPSConnection(self._address, context=self._tls, timeout=60)


def _has_input(descriptor: int) -> bool:
    """An idle connection is readable only when the server has closed it."""
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(0))
