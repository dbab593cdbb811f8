"""Stands for a Service: spreads new TCP connections over the replicas whose /readyz answers 200."""

import contextlib
import http.client
import itertools
import select
import socket
import socketserver
import threading
from dataclasses import dataclass

from support.api import eventually
from support.control_plane import free_port

PROBE_INTERVAL = 0.05


@dataclass(frozen=True)
class Endpoint:
    webhook_port: int
    health_port: int

    def is_ready(self) -> bool:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.health_port, timeout=5)) as connection:
            try:
                connection.request("GET", "/readyz")
                return connection.getresponse().status == 200
            except (OSError, http.client.HTTPException):
                return False


class Balancer(socketserver.ThreadingTCPServer):
    """Like kube-proxy, it leaves open connections alone when a replica goes unready, and never tries a second one."""

    daemon_threads = True
    request_queue_size = 512

    def __init__(self) -> None:
        self.port = free_port()
        super().__init__(("127.0.0.1", self.port), _Relay)
        self.endpoints: list[Endpoint] = []
        self.ready: list[Endpoint] = []
        self.connections: set[socket.socket] = set()
        self._turns = itertools.count()
        self._closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        threading.Thread(target=self._probe, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self.shutdown()
        self.server_close()

    def drop_connections(self) -> None:
        """Empties the API server's pool between calls, so that the next ones are spread and verified afresh."""
        idle = set(self.connections)
        for connection in idle:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_WR)
        eventually(lambda: idle.isdisjoint(self.connections), "the API server to close its side", interval=0.005)

    def pick(self) -> Endpoint | None:
        ready = self.ready
        return ready[next(self._turns) % len(ready)] if ready else None

    def _probe(self) -> None:
        while not self._closed.wait(PROBE_INTERVAL):
            self.ready = [endpoint for endpoint in list(self.endpoints) if endpoint.is_ready()]


class _Relay(socketserver.BaseRequestHandler):
    server: Balancer

    def handle(self) -> None:
        endpoint = self.server.pick()
        if not endpoint:
            return
        self.server.connections.add(self.request)
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", endpoint.webhook_port)) as replica:
            _copy_until_either_closes(self.request, replica)
        self.server.connections.discard(self.request)


def _copy_until_either_closes(left: socket.socket, right: socket.socket) -> None:
    directions = {left.fileno(): (left, right), right.fileno(): (right, left)}
    poller = select.poll()
    for side in (left, right):
        side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        poller.register(side, select.POLLIN)
    while True:
        for descriptor, _ in poller.poll():
            source, sink = directions[descriptor]
            if not (data := source.recv(65536)):
                return
            sink.sendall(data)
