"""Whatever arrives gets a quick, clear answer, and the server goes on."""

import json
import socket

import pytest
from support.objects import pod, review
from support.raw_http import head, is_closed_by_peer, padded_review, read_response, response_in
from support.server import HOST

MIB = 2**20
GPU_POD = pod("train", {"gpu": 1, "gpumem": 100}, namespace="closed")
both_endpoints = pytest.mark.parametrize("path", ["/mutate", "/validate"])


def assert_serving(server):
    assert server.validate(GPU_POD)["status"]["code"] == 403


@pytest.fixture(autouse=True)
def server_goes_on(shared):
    yield
    assert_serving(shared)


def edited(pointer, value):
    """A review with one field replaced, or removed if the value is None."""
    sent = parent = review(GPU_POD)
    *steps, last = (int(step) if step.isdigit() else step for step in pointer.split())
    for step in steps:
        parent = parent[step]
    parent[last] = value
    if value is None:
        del parent[last]
    return sent


@both_endpoints
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"not json",
        b"[]",
        b"null",
        b"{}",
        b'{"request": {}}',
        b'{"request": {"uid": 7}}',
        b"\xff\xfe\x00",
        b"[" * 100_000,
    ],
    ids=lambda body: repr(body[:24]),
)
def test_with_no_uid_the_answer_is_plain_400(shared, path, body):
    status, text = shared.request(path, body)
    assert status == 400
    assert text.strip()
    assert not text.startswith(b"{")


@both_endpoints
@pytest.mark.parametrize(
    ("pointer", "value", "cause"),
    [
        ("kind", "TokenReview", "AdmissionReview"),
        ("request object", None, "object"),
        ("request object", "a pod", "object"),
        ("request kind", None, "kind"),
        ("request operation", None, "operation"),
        ("request object spec", None, "containers"),
        ("request object spec containers", {"name": "main"}, "containers"),
        ("request object spec containers 0 resources limits", ["nvidia.com/gpu"], "limits"),
        ("request object metadata annotations", 7, "annotations"),
    ],
)
def test_with_a_uid_the_answer_is_a_review(shared, path, pointer, value, cause):
    response = shared.post(path, edited(pointer, value))
    assert (response["allowed"], response["status"]["code"]) == (False, 400)
    assert cause in response["status"]["message"]


def test_an_unknown_review_version_is_refused(shared):
    sent = edited("apiVersion", "admission.k8s.io/v2")
    response = response_in(shared.request("/validate", json.dumps(sent).encode())[1])
    assert (response["uid"], response["allowed"], response["status"]["code"]) == (sent["request"]["uid"], False, 400)


@pytest.mark.parametrize(
    "damage", [lambda body: body[:-40], lambda body: body + b"{}"], ids=["cut short", "trailing data"]
)
def test_broken_json_after_the_uid_is_answered_with_that_uid(shared, damage):
    sent = review(pod("cpu"))
    status, body = shared.request("/validate", damage(json.dumps(sent).encode()))
    assert status == 200
    response = response_in(body)
    assert (response["uid"], response["allowed"], response["status"]["code"]) == (sent["request"]["uid"], False, 400)


@pytest.mark.parametrize(("depth", "allowed"), [(90, True), (101, False), (100_000, False)])
def test_nesting_ends_at_100_levels(shared, depth, allowed):
    body = json.dumps(review(pod("deep", future="HERE"))).replace('"HERE"', "[" * depth + "]" * depth)
    response = response_in(shared.request("/validate", body.encode())[1])
    assert response["allowed"] == allowed
    assert allowed or "100" in response["status"]["message"]


@both_endpoints
def test_a_kind_that_is_not_judged_is_allowed_with_a_warning(shared, path):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"containers": 7}}
    response = shared.post(path, review(service))
    assert response["allowed"]
    assert "Service" in response["warnings"][0]


def test_a_delete_is_allowed(shared):
    sent = review(GPU_POD)
    sent["request"] |= {"operation": "DELETE", "object": None, "oldObject": GPU_POD}
    assert shared.post("/validate", sent)["allowed"]


@pytest.mark.parametrize(
    ("method", "path", "content_type", "status"),
    [
        ("POST", "/admit", "application/json", 404),
        ("GET", "/metrics", "application/json", 404),
        ("GET", "/validate", "application/json", 405),
        ("PUT", "/mutate", "application/json", 405),
        ("POST", "/validate", "text/plain", 415),
        ("POST", "/validate", "application/json-patch+json", 415),
        ("POST", "/validate", None, 415),
        ("POST", "/validate?timeout=10s", "application/json", 200),
        ("POST", "/validate", "Application/JSON; charset=utf-8", 200),
    ],
)
def test_route_method_and_content_type(shared, method, path, content_type, status):
    headers = {"Content-Type": content_type} if content_type else {}
    assert shared.request(path, padded_review(), method, headers)[0] == status


def test_the_health_address_takes_no_reviews(shared):
    assert [shared.get(path)[0] for path in ("/healthz", "/readyz", "/validate")] == [200, 200, 404]


def test_a_body_over_32_mib_is_refused_from_its_header(shared):
    with shared.tls_socket() as connection:
        connection.sendall(head(32 * MIB + 1))
        assert read_response(connection)[0] == 413


def test_a_chunk_over_32_mib_is_refused_too(shared):
    with shared.tls_socket() as connection:
        connection.sendall(head(0).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked") + b"2000001\r\n")
        assert read_response(connection)[0] == 413


def test_an_endless_chunk_header_is_not_buffered(shared):
    with shared.tls_socket() as connection:
        start = head(0).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
        connection.sendall(start + b"1;" + b"a" * 100_000)
        assert read_response(connection)[0] == 400


def test_the_largest_review_that_an_api_server_sends_is_read(shared):
    status, body = shared.request("/validate", padded_review(19 * MIB))
    assert (status, response_in(body)["allowed"]) == (200, True)


@pytest.mark.parametrize(
    "request_bytes",
    [b"\x00\x01 nonsense\r\n\r\n", head(-1), head(2, "X-Long: " + "x" * 100_000)],
    ids=["not HTTP", "negative length", "huge header"],
)
def test_broken_http_ends_the_connection(shared, request_bytes):
    with shared.tls_socket(timeout=5) as connection:
        connection.sendall(request_bytes)
        assert is_closed_by_peer(connection)


def test_a_client_that_stops_sending_half_way_is_told_so(shared):
    with shared.tls_socket(timeout=5) as connection:
        connection.sendall(head(1000) + b"{")
        # The TLS socket's own shutdown would stop it from decrypting.
        socket.socket.shutdown(connection, socket.SHUT_WR)
        assert read_response(connection) == (400, b"bad HTTP request: it was cut short\n")


def test_plain_http_on_the_tls_port_ends_the_connection(shared):
    with socket.create_connection((HOST, shared.port), timeout=5) as connection:
        connection.sendall(head(0))
        assert is_closed_by_peer(connection)


def test_stalled_clients_are_cut_off_and_hold_up_nobody(serve, cluster):
    server = serve(*cluster, "--request-timeout", "1s", "--threads", "1")
    with (
        socket.create_connection((HOST, server.port), timeout=8) as in_handshake,
        server.tls_socket(timeout=8) as in_header,
        server.tls_socket(timeout=8) as in_body,
        server.tls_socket(timeout=8) as idle,
    ):
        body = padded_review()
        idle.sendall(head(len(body)) + body)
        assert read_response(idle)[0] == 200
        in_header.sendall(b"POST /validate HTTP/1.1\r\nHo")
        in_body.sendall(head(1000) + b"{")
        assert_serving(server)
        assert [is_closed_by_peer(each) for each in (in_handshake, in_header, in_body)] == [True, True, True]

        # The API server keeps connections between requests for 90 s, and that is not a stall.
        idle.sendall(head(len(body)) + body)
        assert read_response(idle)[0] == 200
