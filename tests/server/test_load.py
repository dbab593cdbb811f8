"""Many clients at once, the limits on them, and shutting down among them."""

import json
import signal
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from support.objects import pod, review
from support.raw_http import head, padded_review, read_response, response_in
from support.server import wait_for

MIB = 2**20
REJECTED = "gpugate_requests_rejected_total"

pytestmark = pytest.mark.threads


def status_or_none(server, body):
    try:
        return server.request("/validate", body)[0]
    except (ConnectionError, ssl.SSLError):
        return None


def test_concurrent_creates_fill_the_quota_exactly(serve, cluster):
    server = serve(*cluster, "--threads", "4")

    def create(index):
        subject = pod(f"worker-{index}", {"gpu": 1, "gpumem": 100})
        if index % 10 == 0:
            server.admit(subject, dry_run=True)
            server.samples()
        return server.admit(subject)

    with ThreadPoolExecutor(16) as pool:
        responses = list(pool.map(create, range(100)))
    refusals = [response["status"]["message"] for response in responses if not response["allowed"]]
    assert len(refusals) == 60
    assert all(message.startswith("exceeded quota: budget") for message in refusals)


def test_connections_past_the_limit_are_closed_until_one_ends(serve, cluster):
    server = serve(*cluster, "--max-connections", "4")
    with ExitStack() as held:
        first, *_ = (held.enter_context(server.tls_socket()) for _ in range(4))
        assert status_or_none(server, padded_review()) is None
        assert server.metric(REJECTED) == 1
        assert server.ready()
        first.close()
        wait_for(lambda: status_or_none(server, padded_review()) == 200, "the freed place")


def test_large_bodies_share_a_budget_that_small_ones_do_not_need(serve, cluster):
    server = serve(*cluster, "--max-buffered-mib", "4")
    large = padded_review(3 * MIB)

    with server.tls_socket() as first, server.tls_socket() as second:
        # Whichever header is read first takes the budget, and the other is answered at once.
        for connection in (first, second):
            connection.sendall(head(len(large)))
        wait_for(lambda: server.metric(REJECTED) == 1, "one of the two to be turned away")
        assert status_or_none(server, padded_review()) == 200
        statuses = []
        for connection in (first, second):
            with suppress(ConnectionError, ssl.SSLError):
                connection.sendall(large)
            statuses.append(read_response(connection)[0])
        assert sorted(statuses) == [200, 503]

    with server.tls_socket() as abandoned:
        abandoned.sendall(head(len(large)) + large[:100])
    wait_for(lambda: status_or_none(server, large) == 200, "the budget to come back")


def test_sigterm_goes_unready_but_serves_through_the_delay(serve, cluster):
    server = serve(*cluster, "--shutdown-delay", "2s")
    server.process.send_signal(signal.SIGTERM)
    wait_for(lambda: server.get("/readyz")[0] == 503, "/readyz to fail")
    assert server.get("/healthz")[0] == 200
    assert server.admit(pod("late", {"gpu": 1, "gpumem": 100}))["allowed"]
    assert server.process.wait(20) == 0


def test_sigterm_finishes_a_request_in_flight_and_waits_for_no_idle_connection(serve, cluster):
    server = serve(*cluster, "--threads", "1")
    body = json.dumps(review(pod("late", {"gpu": 1, "gpumem": 100}))).encode()
    with server.tls_socket() as idle, server.tls_socket() as busy:
        busy.sendall(head(len(body)) + body[:50])
        # With one thread, an answer here shows that the half request before it has been read.
        idle.sendall(head(2) + b"{}")
        assert read_response(idle)[0] == 400

        server.process.send_signal(signal.SIGTERM)
        wait_for(lambda: status_or_none(server, b"{}") is None, "the listener to close")
        busy.sendall(body[50:])
        status, answer = read_response(busy)
        assert (status, response_in(answer)["allowed"]) == (200, True)
        assert server.process.wait(8) == 0
