"""Stands in for an API server at sizes that a real one cannot reach on a small machine.

It has what `gpugate serve` uses: paged lists, watches with bookmarks and 410, single reads, and ConfigMap writes that
compare versions. It ignores selectors, accepts status patches without applying them, and validates nothing.
"""

import contextlib
import itertools
import json
import re
import secrets
import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

from support.control_plane import make_certificate, write_kubeconfig
from support.large_cluster import Entry
from support.lifelike import encode

_KINDS = {f"{kind.lower()}s": kind for kind in ("ConfigMap", "Namespace", "Node", "Pod", "ResourceQuota")}
_PATH = re.compile(r"/api/v1(?:/namespaces/(?P<namespace>[^/]+))?/(?P<plural>\w+)(?:/(?P<name>[^/]+)(?:/status)?)?")
_VERSION = re.compile(rb'"resourceVersion":"(\d*)"')
_TYPE_PREFIX = re.compile(rb'\{"kind":"\w+","apiVersion":"v1",')
_EVENTS_KEPT = 10_000
_BOOKMARK_SECONDS = 5


class _Event(NamedTuple):
    version: int
    line: bytes


class _Snapshot(NamedTuple):
    version: int
    items: list[Callable[[], bytes]]


def _failure(status: HTTPStatus, reason: str) -> bytes:
    fields = {"status": "Failure", "message": status.phrase, "reason": reason, "code": status.value}
    return encode({"kind": "Status", "apiVersion": "v1", "metadata": {}} | fields)


def _event_line(kind: str, text: bytes) -> bytes:
    return b'{"type":"%b","object":%b}\n' % (kind.encode(), text)


def _as_list_item(text: bytes) -> bytes:
    """The items of a real list have no kind or API version."""
    prefix = _TYPE_PREFIX.match(text)
    return b"{" + text[prefix.end() :] if prefix else text


class Store:
    """The objects and their recent changes. Each object's JSON must have a `resourceVersion`, which writes replace."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.lock = threading.RLock()
        self.version = 1
        self.closed = False
        self.watched_since_compaction: set[str] = set()
        self._objects: dict[str, dict[tuple[str, str], Callable[[], bytes]]] = {kind: {} for kind in _KINDS.values()}
        self._events: dict[str, deque[_Event]] = {kind: deque() for kind in _KINDS.values()}
        self._changed = {kind: threading.Condition(self.lock) for kind in _KINDS.values()}
        self._oldest_watchable = dict.fromkeys(_KINDS.values(), 0)
        for entry in entries:
            self._objects[entry.kind][entry.namespace, entry.name] = entry.render

    def get(self, kind: str, namespace: str, name: str) -> bytes | None:
        render = self._objects[kind].get((namespace, name))
        return render() if render else None

    def put(self, kind: str, namespace: str, name: str, text: bytes) -> bytes:
        with self.lock:
            known = (namespace, name) in self._objects[kind]
            stored = self._record(kind, "MODIFIED" if known else "ADDED", text)
            self._objects[kind][namespace, name] = lambda: stored
            return stored

    def delete(self, kind: str, namespace: str, name: str) -> bytes:
        with self.lock:
            return self._record(kind, "DELETED", self._objects[kind].pop((namespace, name))())

    def compact(self) -> None:
        """Forgets all history, so that every watch ends with 410 and its client must list again."""
        with self.lock:
            self.version += 1
            self.watched_since_compaction.clear()
            for kind, events in self._events.items():
                events.clear()
                self._oldest_watchable[kind] = self.version
                self._changed[kind].notify_all()

    def close(self) -> None:
        self.closed = True
        self.compact()

    def snapshot(self, kind: str, namespace: str) -> _Snapshot:
        with self.lock:
            items = [render for key, render in self._objects[kind].items() if namespace in ("", key[0])]
            return _Snapshot(self.version, items)

    def events_after(self, kind: str, version: int, timeout: float) -> tuple[list[bytes], int] | None:
        """Waits for changes, and returns them with the version reached. None if `version` is too old."""
        events = self._events[kind]
        with self.lock:
            if version >= self._oldest_watchable[kind]:
                self.watched_since_compaction.add(kind)
                if not events or events[-1].version <= version:
                    self._changed[kind].wait(timeout)
            if version < self._oldest_watchable[kind]:
                return None
            newer = itertools.takewhile(lambda event: event.version > version, reversed(events))
            return [event.line for event in newer][::-1], self.version

    def _record(self, kind: str, change: str, text: bytes) -> bytes:
        self.version += 1
        stamped = _VERSION.sub(b'"resourceVersion":"%d"' % self.version, text, count=1)
        events = self._events[kind]
        events.append(_Event(self.version, _event_line(change, stamped)))
        if len(events) > _EVENTS_KEPT:
            self._oldest_watchable[kind] = events.popleft().version
        self._changed[kind].notify_all()
        return stamped


class StandIn(ThreadingHTTPServer):
    """Serves `entries` over TLS on loopback. Use it in a `with` block, and reach it through `kubeconfig`."""

    request_queue_size = 128

    def __init__(self, directory: Path, entries: Iterable[Entry]) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.store = Store(entries)
        self.token = secrets.token_hex(16)
        self.open_lists: dict[str, _Snapshot] = {}
        self.ca_file, _ = make_certificate(directory / "ca", "/CN=stand-in-ca")
        pair = make_certificate(directory / "server", "/CN=stand-in", directory / "ca", ["subjectAltName=IP:127.0.0.1"])
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(*pair)
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"https://127.0.0.1:{self.server_port}"
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        self.kubeconfig = write_kubeconfig(directory / "kubeconfig", cluster, {"token": self.token})

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.store.close()
        self.server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A client that is stopped simply goes away.
        with contextlib.suppress(OSError), self._tls.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: StandIn
    protocol_version = "HTTP/1.1"

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _route(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        target = _PATH.fullmatch(url.path)
        if self.headers.get("Authorization") != f"Bearer {self.server.token}":
            return self._fail(HTTPStatus.UNAUTHORIZED, "Unauthorized")
        if not target or target["plural"] not in _KINDS:
            return self._fail(HTTPStatus.NOT_FOUND, "NotFound")
        kind, namespace, name = _KINDS[target["plural"]], target["namespace"] or "", target["name"]
        if self.command in ("POST", "PUT"):
            return self._write(kind, namespace, json.loads(body))
        if name:
            return self._act_on(kind, namespace, name)
        if query.get("watch") in ("1", "true"):
            return self._watch(kind, query)
        return self._list(kind, namespace, query)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _route

    def _reply(self, status: HTTPStatus, body: bytes) -> None:
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\n"
        self.wfile.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)

    def _fail(self, status: HTTPStatus, reason: str) -> None:
        self._reply(status, _failure(status, reason))

    def _act_on(self, kind: str, namespace: str, name: str) -> None:
        store = self.server.store
        with store.lock:
            found = store.get(kind, namespace, name)
            if found and self.command == "DELETE":
                store.delete(kind, namespace, name)
        if found:
            self._reply(HTTPStatus.OK, found)
        else:
            self._fail(HTTPStatus.NOT_FOUND, "NotFound")

    def _write(self, kind: str, namespace: str, document: dict[str, Any]) -> None:
        store, metadata, creating = self.server.store, document["metadata"], self.command == "POST"
        expected = metadata.setdefault("resourceVersion", "")
        metadata.setdefault("uid", f"{namespace}-{metadata['name']}")
        with store.lock:
            current = _VERSION.search(store.get(kind, namespace, metadata["name"]) or b"")
            if creating and current:
                status, text = HTTPStatus.CONFLICT, _failure(HTTPStatus.CONFLICT, "AlreadyExists")
            elif not creating and not current:
                status, text = HTTPStatus.NOT_FOUND, _failure(HTTPStatus.NOT_FOUND, "NotFound")
            elif current and expected not in ("", current[1].decode()):
                status, text = HTTPStatus.CONFLICT, _failure(HTTPStatus.CONFLICT, "Conflict")
            else:
                status = HTTPStatus.CREATED if creating else HTTPStatus.OK
                text = store.put(kind, namespace, metadata["name"], encode(document))
        self._reply(status, text)

    def _list(self, kind: str, namespace: str, query: dict[str, str]) -> None:
        token, _, offset = query.get("continue", "").partition("-")
        snapshot = self.server.open_lists.pop(token, None) if token else self.server.store.snapshot(kind, namespace)
        if snapshot is None:
            return self._fail(HTTPStatus.GONE, "Expired")
        start = int(offset or 0)
        end = start + (int(query.get("limit", 0)) or len(snapshot.items))
        metadata = {"resourceVersion": str(snapshot.version)}
        if end < len(snapshot.items):
            token = secrets.token_hex(8)
            self.server.open_lists[token] = snapshot
            metadata["continue"] = f"{token}-{end}"
        items = b",".join(_as_list_item(render()) for render in snapshot.items[start:end])
        page = b'{"kind":"%bList","apiVersion":"v1","metadata":%b,"items":[%b]}'
        return self._reply(HTTPStatus.OK, page % (kind.encode(), encode(metadata), items))

    def _watch(self, kind: str, query: dict[str, str]) -> None:
        store = self.server.store
        version = int(query["resourceVersion"])
        deadline = time.monotonic() + float(query.get("timeoutSeconds", 1800))
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n")
        while not store.closed and time.monotonic() < deadline:
            news = store.events_after(kind, version, _BOOKMARK_SECONDS)
            if news is None:
                self._chunk(_event_line("ERROR", _failure(HTTPStatus.GONE, "Expired")))
                break
            lines, version = news
            if lines:
                self._chunk(b"".join(lines))
            elif query.get("allowWatchBookmarks") == "true":
                bookmark = {"kind": kind, "apiVersion": "v1", "metadata": {"resourceVersion": str(version)}}
                self._chunk(_event_line("BOOKMARK", encode(bookmark)))
        self._chunk(b"")

    def _chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
