"""HTTP written by hand, for requests that a library would not send."""

import http.client
import json
import socket
import ssl

from support.objects import Object, pod, review


def head(length: int, *extra: str) -> bytes:
    """The header of a POST to /validate."""
    lines = ["POST /validate HTTP/1.1", "Host: gpugate", "Content-Type: application/json", f"Content-Length: {length}"]
    return "\r\n".join([*lines, *extra, "", ""]).encode()


def padded_review(size: int = 0) -> bytes:
    """The review of a pod with no GPU, at least `size` bytes long."""
    return json.dumps(review(pod("padded", annotations={"padding": "x" * size}))).encode()


def read_response(connection: socket.socket) -> tuple[int, bytes]:
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


def read_responses(connection: socket.socket, count: int) -> list[tuple[int, bytes]]:
    """For answers that follow each other closely: `read_response` would read past the first."""
    responses = []
    with connection.makefile("rb") as wire:
        for _ in range(count):
            status = int(wire.readline().split()[1])
            length = int(http.client.parse_headers(wire).get("Content-Length", 0))
            responses.append((status, wire.read(length)))
    return responses


def response_in(body: bytes) -> Object:
    return dict(json.loads(body)["response"])


def is_closed_by_peer(connection: socket.socket) -> bool:
    """Reads to the end; false if the socket's timeout comes first."""
    try:
        while connection.recv(4096):
            pass
    except TimeoutError:
        return False
    except (ConnectionError, ssl.SSLError):
        pass
    return True
