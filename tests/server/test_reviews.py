"""Creates, as the API server sends them: answers, patches and dry runs."""

import json
from contextlib import closing

import pytest
from support.objects import container, pod, quota, review, workload
from support.raw_http import head, padded_review, read_response, response_in
from support.server import JSON_HEADERS, apply_patch, patch_of

CHARGE = "gpugate.io/charge"


def sized(name, memory, **options):
    return pod(name, {"gpu": 1, "gpumem": memory}, **options)


@pytest.mark.parametrize("version", ["v1", "v1beta1"])
def test_a_refusal_is_403_in_the_version_that_asked(shared, version):
    response = shared.post("/validate", review(pod("train", {"gpu": 2, "gpumem": 2001}), version=version))
    assert not response["allowed"]
    assert (response["status"]["code"], response["status"]["reason"]) == (403, "Forbidden")
    first_line, *advice = response["status"]["message"].splitlines()
    assert first_line == (
        "exceeded quota: budget, limits.nvidia.com/gpumem: "
        "requested 4002 MiB (2 GPUs x 2001 MiB), used 0 MiB, limit 4000 MiB"
    )
    assert "2000" in " ".join(advice)


@pytest.mark.parametrize("version", ["v1", "v1beta1"])
def test_the_patch_is_minimal(shared, version):
    sent = review(pod("embed", {"gpu": 1}, annotations={"nvidia.com/gpumem-percentage": "25%"}), version=version)
    patch = patch_of(shared.post("/mutate", sent))
    assert sorted(operation["path"] for operation in patch) == [
        "/metadata/annotations/gpugate.io~1charge",
        "/spec/containers/0/resources/limits/nvidia.com~1gpumem-percentage",
        "/spec/containers/0/resources/requests/nvidia.com~1gpumem-percentage",
        "/spec/schedulerName",
    ]


@pytest.mark.parametrize("path", ["/mutate", "/validate"])
def test_a_pod_with_no_gpu_gets_a_bare_yes(shared, path):
    sent = review(pod("web", {"cpu": 1}, namespace="closed"))
    assert shared.post(path, sent) == {"uid": sent["request"]["uid"], "allowed": True}


SPARSE_PODS = {
    "no annotations, requests, env or scheduler": pod("bare", {"gpumem": "4Gi", "nvidia.com/priority": 1}),
    "requests for CPU only": pod("cpu", containers=[container(limits={"gpumem": "4Gi"}, requests={"cpu": 1})]),
    "a percentage to remove": pod("volcano", {"vgpu-memory-percentage": 50}),
    "annotations to remove": pod("copy", {"gpumem": 1}, annotations={"hami.io/vgpu-node": "t4", CHARGE: "stale"}),
    "null maps and lists": pod("null", containers=[container(limits={"gpumem": 1, "nvidia.com/priority": 1}, env=None)])
    | {"metadata": {"name": "null", "namespace": "free", "annotations": None}},
    "an empty map and list": pod(
        "empty", containers=[container(limits={"gpumem": 1, "nvidia.com/priority": 1}, env=[])]
    )
    | {"metadata": {"name": "empty", "namespace": "free", "annotations": {}}},
    "several containers": pod(
        "many",
        containers=[{"name": "proxy"}, container("a", {"gpu": 1}), container("b", {"gpucores": 5})],
        initContainers=[{"name": "fetch", "resources": {}}, container("c", {"gpumem": "1Gi"})],
    ),
}


@pytest.mark.parametrize("shape", SPARSE_PODS)
def test_the_patch_applies_to_the_pod_as_sent_and_only_once(shared, shape):
    subject = SPARSE_PODS[shape]
    patched = apply_patch(subject, patch_of(shared.post("/mutate", review(subject, defaults=False))))
    assert "MiB" in patched["metadata"]["annotations"][CHARGE]
    for each in patched["spec"]["containers"]:
        resources = each.get("resources", {})
        for name, value in resources.get("requests", {}).items():
            assert name == "cpu" or resources["limits"][name] == value
    assert "patch" not in shared.post("/mutate", review(patched))


def test_keys_with_a_tilde_or_slashes_are_escaped(serve, cluster, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("hami: {resources: {count: x.io/a~1b}, allocation: {others: [x.io/~0/~]}}")
    annotations = {"x.io/~0/~": "owned by the scheduler", "x.io/~/~": "the user's"}
    patched = serve(*cluster, "--config", config).mutate(pod("odd", {"gpumem": 1}, annotations=annotations))
    assert patched["spec"]["containers"][0]["resources"]["limits"] == {"nvidia.com/gpumem": "1", "x.io/a~1b": "1"}
    assert patched["metadata"]["annotations"].keys() == {"x.io/~/~", CHARGE}


def test_json_escapes_hide_no_resource(shared):
    body = json.dumps(review(sized("escaped", 1, namespace="closed"))).replace("nvidia.com/", r"nvidi\u0061.com\/")
    assert not response_in(shared.request("/validate", body.replace("limits", r"l\u0069mits").encode())[1])["allowed"]


def test_the_order_of_fields_does_not_matter(shared):
    def backwards(value):
        return {key: backwards(value[key]) for key in reversed(value)} if isinstance(value, dict) else value

    assert shared.post("/validate", backwards(review(sized("late", 1, namespace="closed"))))["status"]["code"] == 403


def test_the_namespace_is_that_of_the_request(shared):
    sent = review(sized("homeless", 1, namespace=""))
    sent["request"]["namespace"] = "closed"
    assert not shared.post("/validate", sent)["allowed"]


def test_gpugates_own_namespace_is_exempt(serve, cluster):
    assert serve(*cluster, "--namespace", "closed").validate(sized("own", 1, namespace="closed"))["allowed"]


def test_mutate_leaves_refusing_to_validate(shared):
    invalid = pod("invalid", {"gpu": 1, "gpucores": 150})
    assert shared.post("/mutate", review(invalid))["allowed"]
    assert not shared.validate(invalid)["allowed"]


def test_validate_prices_a_pod_that_was_never_mutated(shared):
    response = shared.validate(pod("direct", {"gpumem": 4001}, annotations={CHARGE: "1 MiB"}))
    assert "requested 4001 MiB" in response["status"]["message"]


def test_a_percentage_annotation_that_was_not_moved_buys_no_discount(shared):
    unmoved = pod("direct", {"gpu": 1}, annotations={"nvidia.com/gpumem-percentage": 1}, schedulerName="hami-scheduler")
    assert not shared.validate(unmoved, dry_run=True)["allowed"]


def test_a_create_stays_charged_and_one_uid_is_charged_once(server):
    sent = review(sized("first", 3000))
    assert [server.post("/validate", sent)["allowed"] for _ in range(2)] == [True, True]
    assert "used 3000 MiB" in server.admit(sized("second", 1001))["status"]["message"]


def test_mutation_and_dry_runs_reserve_nothing(server):
    for name in "abc":
        server.mutate(sized(name, 4000))
        assert server.admit(sized(name, 4000), dry_run=True)["allowed"]
    assert server.admit(sized("real", 4000))["allowed"]
    assert not server.admit(sized("late", 1), dry_run=True)["allowed"]


def test_only_a_dry_run_gets_the_forecast(shared):
    subject = sized("train", 1000, namespace="free")
    (forecast,) = shared.admit(subject, dry_run=True)["warnings"]
    assert forecast.startswith("forecast: ")
    assert "t4-1" in forecast
    assert "warnings" not in shared.admit(subject)


def test_a_dry_run_says_why_a_pod_would_wait(shared):
    crowded = pod(
        "crowded", namespace="free", containers=[container(name, {"gpu": 1, "gpumem": 9000}) for name in "abc"]
    )
    response = shared.admit(crowded, dry_run=True)
    assert response["allowed"]
    assert response["warnings"][0].startswith("no room now: ")


def test_a_warning_of_the_patch_reaches_the_user(shared):
    assert "4096" in shared.post("/mutate", review(sized("bytes", "4Gi")))["warnings"][0]


def test_workloads_and_quotas_are_judged_but_not_patched(shared):
    for subject in (workload("Deployment", sized("web", 4001)), quota("typo", {"gpugate.io/memory": 8000})):
        assert "patch" not in shared.post("/mutate", review(subject))
        assert shared.validate(subject)["status"]["code"] == 403


def test_one_connection_serves_many_requests(shared):
    with closing(shared.connect()) as connection:
        connection.connect()
        first_socket = connection.sock
        for body, status in [
            (padded_review(), 200),
            (b"{", 400),
            (padded_review(100_000), 200),
            (padded_review(), 200),
        ]:
            connection.request("POST", "/validate", body, JSON_HEADERS)
            response = connection.getresponse()
            response.read()
            assert (response.status, connection.sock) == (status, first_socket)


def test_connection_close_is_honoured(shared):
    body = padded_review()
    with shared.tls_socket(timeout=5) as connection:
        connection.sendall(head(len(body), "Connection: close") + body)
        assert read_response(connection)[0] == 200
        assert connection.recv(1) == b""


def test_a_chunked_body_is_read(shared):
    body = padded_review(100_000)
    status, answer = shared.request("/validate", iter([body[:70], body[70:]]))
    assert (status, response_in(answer)["allowed"]) == (200, True)


def test_with_annotate_off_a_pod_that_needs_no_edit_gets_no_patch(serve, cluster, tmp_path):
    (tmp_path / "config.yaml").write_text("annotate: false")
    server = serve(*cluster, "--config", tmp_path / "config.yaml")
    routed = server.mutate(sized("plain", 100))

    assert "annotations" not in routed["metadata"] and routed["spec"]["schedulerName"] == "hami-scheduler"
    assert "patch" not in server.post("/mutate", review(routed))
