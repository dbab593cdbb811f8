"""A proxy to put between one replica and the API server, to make its watches late and its requests fail."""

import contextlib
import http.client
import json
import queue
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from support.control_plane import ControlPlane

END = b""
EXPIRED = {
    "kind": "Status",
    "apiVersion": "v1",
    "status": "Failure",
    "message": "too old",
    "reason": "Expired",
    "code": 410,
}


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    authorization: str
    body: bytes

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def is_watch(self) -> bool:
        return parse_qs(urlsplit(self.target).query).get("watch") in (["true"], ["1"])

    @property
    def writes_ledger(self) -> bool:
        return self.method in ("POST", "PUT", "PATCH") and "/configmaps" in self.path


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes
    headers: tuple[tuple[str, str], ...] = (("Content-Type", "application/json"),)


# As priority and fairness sends it: plain text, not a Status.
TOO_MANY_REQUESTS = Answer(
    429, b"Too many requests, please try again later.\n", (("Content-Type", "text/plain"), ("Retry-After", "1"))
)
INTERNAL_ERROR = Answer(500, b'{"kind":"Status","apiVersion":"v1","status":"Failure","message":"no leader","code":500}')

# Gets a request and a function that passes it on. Returns the answer to give, or None to stay out of it.
Interceptor = Callable[[Request, Callable[[], Answer]], Answer | None]


class ApiProxy:
    """Serves with the API server's own certificate and passes bearer tokens on, so RBAC still applies."""

    def __init__(self, control_plane: ControlPlane, pair: tuple[Path, Path] | None = None) -> None:
        self.prefix = ""  # a path under which the API is served
        self.watch_delay = 0.0
        self.delayed_resource = ""  # such as "pods"; empty for all
        self.requests: list[Request] = []
        self.interceptor: Interceptor | None = None
        self.watches: set[_Watch] = set()
        self._port = control_plane.port
        self._client_tls = ssl.create_default_context(cafile=control_plane.ca_file)
        self._server = _Server(self, pair or (control_plane.certificate_file, control_plane.key_file))
        self.url = f"https://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        self.cut_watches()

    @contextlib.contextmanager
    def intercepting(self, interceptor: Interceptor) -> Iterator[None]:
        self.interceptor = interceptor
        try:
            yield
        finally:
            self.interceptor = None

    def cut_watches(self) -> None:
        """Drops each watch in mid-stream; the events that were held back are lost."""
        for watch in list(self.watches):
            watch.cut()

    def end_watches(self) -> None:
        """Ends each watch cleanly, as its timeoutSeconds would."""
        for watch in list(self.watches):
            watch.end_with(END)

    def expire_watches(self) -> None:
        """Ends each watch with the in-stream 410 of a compacted version; the events that were held back are lost."""
        for watch in list(self.watches):
            watch.end_with(json.dumps({"type": "ERROR", "object": EXPIRED}).encode() + b"\n")

    def delay_for(self, request: Request) -> float:
        return self.watch_delay if request.path.endswith(self.delayed_resource) else 0.0

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._client_tls)


class _Watch:
    """Reads events as they come and stamps them, so that a delay shifts the stream instead of throttling it."""

    def __init__(self, response: http.client.HTTPResponse) -> None:
        self.last_words: bytes | None = None
        self._stopped = threading.Event()
        self._events: queue.Queue[tuple[float, bytes]] = queue.Queue()
        threading.Thread(target=self._read, args=(response,), daemon=True).start()

    def events(self, delay: Callable[[], float]) -> Iterator[bytes]:
        while True:
            arrival, line = self._events.get()
            while time.monotonic() < arrival + delay() and not self._stopped.wait(0.01):
                pass
            if self._stopped.is_set() or line == END:
                return
            yield line

    def cut(self) -> None:
        self.end_with(None)

    def end_with(self, last_words: bytes | None) -> None:
        self.last_words = last_words
        self._stopped.set()
        self._events.put((0, END))

    def _read(self, response: http.client.HTTPResponse) -> None:
        with contextlib.suppress(OSError, ValueError, AttributeError, http.client.HTTPException):
            for line in response:
                self._events.put((time.monotonic(), line))
            if not self._stopped.is_set():
                self.last_words = END
        self._events.put((time.monotonic(), END))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, proxy: ApiProxy, pair: tuple[Path, Path]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.proxy = proxy
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*pair)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        # Tests kill either side on purpose; the other then sees the connection close.
        self._upstream = self.server.proxy.connect()
        with contextlib.closing(self._upstream), contextlib.suppress(OSError, http.client.HTTPException):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _serve(self) -> None:
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers.get("Authorization", ""), body)
        proxy.requests.append(request)
        interceptor = proxy.interceptor
        if interceptor and (answer := interceptor(request, lambda: _read_answer(self._pass_on(request)))):
            self._send(answer)
            return
        response = self._pass_on(request)
        if request.is_watch and response.status == 200:
            self._stream(request, response)
        else:
            self._send(_read_answer(response))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _pass_on(self, request: Request) -> http.client.HTTPResponse:
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type") if name in self.headers}
        prefix = self.server.proxy.prefix
        target = request.target.removeprefix(prefix) if request.target.startswith(prefix) else "/no-such-path"
        self._upstream.request(request.method, target, request.body or None, headers)
        return self._upstream.getresponse()

    def _send(self, answer: Answer) -> None:
        self.send_response(answer.status)
        for name, value in (*answer.headers, ("Content-Length", str(len(answer.body)))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body)

    def _stream(self, request: Request, response: http.client.HTTPResponse) -> None:
        proxy = self.server.proxy
        watch = _Watch(response)
        proxy.watches.add(watch)
        self.close_connection = True
        try:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for line in watch.events(lambda: proxy.delay_for(request)):
                # The API server too splits an event between chunks.
                self.wfile.write(_chunk(line[: len(line) // 2]) + _chunk(line[len(line) // 2 :]))
            if watch.last_words is not None:
                self.wfile.write((_chunk(watch.last_words) if watch.last_words else b"") + _chunk(END))
        finally:
            proxy.watches.discard(watch)
            if self._upstream.sock:
                # Wakes the reader. SSLSocket's own shutdown would pull the TLS state from under it.
                socket.socket.shutdown(self._upstream.sock, socket.SHUT_RDWR)


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%s\r\n" % (len(data), data)


def _read_answer(response: http.client.HTTPResponse) -> Answer:
    headers = tuple((name, value) for name, value in response.getheaders() if name in ("Content-Type", "Retry-After"))
    return Answer(response.status, response.read(), headers)
