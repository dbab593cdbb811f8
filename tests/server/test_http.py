"""The corners of HTTP/1.1 that a client or a proxy may use."""

import json
import socket

import pytest
from support.binary import run
from support.raw_http import head, padded_review, read_responses, response_in
from support.server import HOST


def review_of_size(size):
    body = padded_review()
    return body + b" " * (size - len(body))


@pytest.mark.parametrize("piece", [7, 4096, 2**20])
def test_requests_in_a_row_keep_their_own_bodies_however_the_bytes_arrive(shared, piece):
    *bodies, last = (review_of_size(size) for size in (0, 32767, 32768, 32769, 0, 0))
    wire = b"".join(head(len(body)) + body for body in bodies)
    wire += head(0).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
    wire += b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in (last[:2], last[2:], b""))
    with shared.tls_socket() as connection:
        for start in range(0, len(wire), piece):
            connection.sendall(wire[start : start + piece])
        answered = [response_in(body)["uid"] for _, body in read_responses(connection, len(bodies) + 1)]
    assert answered == [json.loads(body)["request"]["uid"] for body in (*bodies, last)]


def test_a_client_that_expects_100_continue_gets_it(shared):
    body = padded_review()
    with shared.tls_socket() as connection:
        connection.sendall(head(len(body), "Expect: 100-continue"))
        assert read_responses(connection, 1) == [(100, b"")]
        connection.sendall(body)
        assert read_responses(connection, 1)[0][0] == 200


def test_head_gets_the_length_and_no_body(shared):
    with socket.create_connection((HOST, shared.health_port), timeout=5) as connection:
        connection.sendall(b"HEAD /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
        with connection.makefile("rb") as wire:
            header, _, body = wire.read().partition(b"\r\n\r\n")
    assert b"Content-Length: 3" in header.split(b"\r\n")
    assert body == b""


def test_a_target_that_is_no_path_is_400(shared):
    with shared.tls_socket() as connection:
        connection.sendall(head(0).replace(b"/validate", b"/validate%zz"))
        assert read_responses(connection, 1)[0][0] == 400


@pytest.mark.parametrize("address", ["8443", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:https", "a b:1"])
def test_a_bad_address_is_named(cluster, address):
    outcome = run("serve", *cluster, "--listen", address, "--health-listen", f"{HOST}:0")
    assert (outcome.code, outcome.stderr) == (2, f'gpugate: cannot listen on "{address}": expected HOST:PORT\n')


@pytest.mark.parametrize("time", ["5", "-1s", "1w", "1.5.2s", "40000d", "nans", "1H", ""])
def test_a_bad_duration_is_refused(cluster, time):
    outcome = run("serve", *cluster, "--shutdown-delay", time, "--listen", "not an address")
    assert outcome.code == 2
    assert "--shutdown-delay" in outcome.stderr


@pytest.mark.parametrize("time", ["0", "0s", "250ms", "1.5s", "2m", "12h", "3650d"])
def test_a_good_duration_is_taken(cluster, time):
    assert "cannot listen" in run("serve", *cluster, "--shutdown-delay", time, "--listen", "not an address").stderr
