"""What an operator sees of a running server."""

import json

from support.objects import container, pod
from support.server import wait_for

FORGERY = 'x"}\n{"level":"error","msg":"forged"}\r\x1b[2J\\'


def sized(name, memory, **options):
    return pod(name, {"gpu": 1, "gpumem": memory}, **options)


def test_each_refusal_is_one_log_line(server):
    assert server.admit(sized("fits", 100))["allowed"]
    message = server.admit(sized("large", 4000))["status"]["message"]
    (line,) = wait_for(lambda: server.logs("refused"), "the log line")
    assert {"time", "level"} <= line.keys()
    assert (line["kind"], line["namespace"], line["name"], line["reason"]) == (
        "Pod",
        "team-a",
        "large",
        "QuotaExceeded",
    )
    assert line["message"].splitlines()[0] == message.splitlines()[0]


def test_text_from_a_pod_forges_no_log_line(server):
    hostile = pod(FORGERY, namespace=FORGERY, containers=[container(FORGERY, {"gpu": FORGERY})])
    assert not server.validate(hostile)["allowed"]
    server.stop()
    lines = server.stderr().split("\n")[:-1]
    assert all(line.isprintable() for line in lines)
    messages = [json.loads(line)["msg"] for line in lines]
    assert (messages.count("refused"), messages.count("forged")) == (1, 0)


def test_text_from_a_pod_stays_short_and_on_one_line_in_a_warning(shared):
    annotations = {"hami.io/gpu-scheduler-policy": FORGERY + "x" * 100_000}
    warnings = shared.admit(sized("odd", 1, annotations=annotations), dry_run=True)["warnings"]
    assert any("binpack" in warning for warning in warnings)
    assert all(warning.isprintable() and len(warning) < 500 for warning in warnings)


def test_reviews_are_counted_by_result_and_reason(server):
    server.admit(sized("fits", 3000))
    server.admit(sized("large", 3000))
    server.validate(pod("invalid", {"gpu": 1, "gpucores": 101}))
    server.request("/validate", b'{"request": {"uid": "1"}}')

    def count(**labels):
        return server.metric("gpugate_reviews_total", **labels)

    assert count(endpoint="mutate", result="patched") == 2
    assert count(endpoint="validate", result="allowed", reason="") == 1
    assert count(endpoint="validate", result="refused", reason="QuotaExceeded") == 1
    assert count(endpoint="validate", result="refused", reason="InvalidRequest") == 1
    assert count(endpoint="validate", result="error", reason="BadRequest") == 1
    assert server.metric("gpugate_review_duration_seconds_count", endpoint="validate") == 4


def test_warn_mode_counts_what_it_would_refuse(serve, cluster, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("mode: warn\n")
    server = serve(*cluster, "--config", config)
    assert "exceeded quota" in server.validate(sized("large", 5000))["warnings"][0]
    assert server.metric("gpugate_reviews_total", result="warned", reason="QuotaExceeded") == 1


def test_quota_use_and_limit_are_gauges(server):
    labels = {"namespace": "team-a", "quota": "budget", "key": "limits.nvidia.com/gpumem"}
    server.admit(sized("fits", 3000))
    wait_for(lambda: server.metric("gpugate_quota_used", **labels) == 3000, "the gauge")
    assert server.metric("gpugate_quota_limit", **labels) == 4000


def test_the_state_of_the_process_is_exported(shared):
    assert (shared.metric("gpugate_ready"), shared.metric("gpugate_build_info")) == (1, 1)
    assert shared.metric("gpugate_certificate_expiry_timestamp_seconds") > 0


def test_requests_add_no_series(server):
    def series_after(names):
        for name in names:
            server.validate(pod(name, {"gpu": 9, "gpumem": 1}, namespace=name))
            server.request(f"/{name}", b"{}")
        return len(server.samples())

    assert series_after(["first"]) == series_after(f"name-{index}" for index in range(20))
