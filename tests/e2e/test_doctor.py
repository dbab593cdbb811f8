"""`doctor` on a healthy installation, and with one thing wrong at a time."""

import pytest
from support import binary, chart, objects
from support.api import path_of
from support.tenant import MEMORY_KEY

CHECKS = {
    "registration",
    "conditions",
    "trust",
    "readiness",
    "priority",
    "cards",
    "modes",
    "quotas",
    "budgets",
    "path",
    "usage",
    "pods",
}
SERVICE = f"/api/v1/namespaces/{chart.NAMESPACE}/services/{chart.NAME}"


@pytest.fixture
def healthy(release, tenant):
    tenant.limit(1000)
    release.up()
    tenant.create(600)


@pytest.fixture
def doctor(control_plane):
    return lambda *flags: binary.run("doctor", "--kubeconfig", control_plane.kubeconfig, *flags)


@pytest.fixture
def complaint(doctor):
    """Runs doctor, and returns the text of what one check found wrong. Each finding must say how to fix it."""

    def of(check):
        outcome = doctor("-o", "json")
        findings = outcome.json()["findings"]
        assert outcome.code == any(each["level"] == "problem" for each in findings)
        wrong = [each for each in findings if each["check"] == check and each["level"] != "ok"]
        assert wrong and all(each["fix"] for each in wrong), findings
        return "\n".join(f"{each['level']}: {each['message']} {each['fix']}" for each in wrong)

    return of


def test_a_healthy_installation_passes_every_check_and_is_left_as_it_was(api, healthy, tenant, doctor):
    pods = api.items("/api/v1/pods")

    outcome = doctor("-o", "json")

    assert outcome.code == 0, outcome
    assert {(each["check"], each["level"]) for each in outcome.json()["findings"]} == {(each, "ok") for each in CHECKS}
    assert api.items("/api/v1/pods") == pods
    text = doctor()
    assert text.code == 0
    assert all(each["message"] in text.stdout for each in outcome.json()["findings"])


def test_nothing_installed(scratch_release, complaint):
    assert "problem" in complaint("registration")


def test_the_validating_configuration_is_missing(api, scratch_release, healthy, complaint):
    api.delete(chart.WEBHOOK_CONFIGURATIONS[1])

    assert "validating" in complaint("registration").lower()


@pytest.mark.parametrize(
    ("entry", "name"),
    [("pods", "volcano.sh/vgpu-number"), ("pods", "kai-scheduler"), ("pod-updates", "nvidia.com/use-gputype")],
)
def test_the_conditions_leave_out_a_name(api, scratch_release, healthy, complaint, entry, name):
    configuration = api.get(chart.WEBHOOK_CONFIGURATIONS[1])
    (webhook,) = (each for each in configuration["webhooks"] if each["name"] == f"{entry}.gpugate.io")
    for condition in webhook["matchConditions"]:
        condition["expression"] = condition["expression"].replace(f'"{name}"', f'"{name}-other"')
    api.request("PUT", chart.WEBHOOK_CONFIGURATIONS[1], configuration).checked()

    assert complaint("conditions").startswith(f"problem: the match conditions of {entry}.gpugate.io leave out {name},")


def test_the_selector_passes_over_a_namespace_that_is_not_exempt(scratch_release, healthy, complaint):
    scratch_release.set_on_every_entry("namespaceSelector/matchExpressions/0/values/-", "team-x")

    assert "the namespaces team-x," in complaint("conditions")


def test_a_configuration_that_is_being_tried_only_earns_a_warning(healthy, doctor, tmp_path):
    (tmp_path / "new.yaml").write_text("profiles: {acme: {resources: {count: acme.example/npu}}}")

    outcome = doctor("--config", tmp_path / "new.yaml")

    assert outcome.code == 0
    assert "leave out acme.example/npu" in outcome.stdout


def test_the_bundle_is_empty(scratch_release, healthy, complaint):
    scratch_release.stop_replicas()
    scratch_release.set_ca_bundles(b"")

    assert "caBundle" in complaint("trust")


def test_the_bundle_holds_another_ca(control_plane, scratch_release, healthy, complaint):
    scratch_release.stop_replicas()
    scratch_release.set_ca_bundles(control_plane.ca_file.read_bytes())

    assert "caBundle" in complaint("trust")


def test_the_webhook_cannot_be_reached(release, healthy, complaint):
    release.stop_replicas()

    assert "failed calling webhook" in complaint("path")
    assert "server.port" in complaint("path")


def test_gpugate_shares_its_priority_level(scratch_release, complaint):
    scratch_release.up({"flowControl": {"enabled": False}})

    assert "priority level workload-low, which others use too" in complaint("priority")


def test_a_mutator_that_adds_no_annotation_is_still_found(release, doctor):
    release.up({"config": {"annotate": False}})

    assert "passed through both webhooks" in doctor().stdout


def test_the_service_is_missing(api, scratch_release, healthy, complaint):
    api.delete(SERVICE)

    assert "does not exist" in complaint("readiness")


def test_ready_endpoints_are_counted(api, scratch_release, healthy, doctor):
    # The API server refuses to route to a headless Service, so doctor's dry run dials nothing.
    api.delete(SERVICE)
    metadata = {"name": chart.NAME, "namespace": chart.NAMESPACE}
    api.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"clusterIP": "None"}})

    def readiness_with(*ready):
        endpoints = [{"addresses": [f"192.0.2.{i}"], "conditions": {"ready": r}} for i, r in enumerate(ready, 1)]
        endpoint_slice = {
            "apiVersion": "discovery.k8s.io/v1",
            "kind": "EndpointSlice",
            "metadata": metadata | {"labels": {"kubernetes.io/service-name": chart.NAME}},
            "addressType": "IPv4",
            "endpoints": endpoints,
        }
        api.create(endpoint_slice)
        findings = doctor("-o", "json").json()["findings"]
        api.delete(path_of(endpoint_slice))
        return [each["level"] for each in findings if each["check"] == "readiness"]

    assert readiness_with(False, False) == ["problem"]
    assert readiness_with(True, False) == ["warning"]
    assert readiness_with(True, True) == ["ok"]


def test_no_node_has_cards(api, healthy, complaint):
    api.delete("/api/v1/nodes")

    assert "pools" in complaint("cards")


def test_a_node_is_unreadable(api, healthy, complaint):
    api.create(objects.node("garbled", {"gpu": 10}, annotations={"hami.io/node-nvidia-register": "[{"}))

    assert "garbled" in complaint("cards")


def test_a_quota_key_is_misspelt(healthy, tenant, complaint):
    tenant.limit({"limits.nvidia.com/gpumemory": 1000}, "typo")

    found = complaint("quotas")

    assert "typo" in found and f"{MEMORY_KEY}ory" in found and MEMORY_KEY in found.replace(f"{MEMORY_KEY}ory", "")


def test_a_native_key_overlaps(healthy, tenant, complaint):
    tenant.limit({"gpumem": 1000, "requests.nvidia.com/gpumem": 1000}, "both")

    assert "requests.nvidia.com/gpumem" in complaint("quotas")


def test_a_quota_misses_a_resource_that_the_nodes_offer(api, healthy, tenant, complaint):
    api.create(objects.volcano_node("ridge"))

    found = complaint("quotas")

    assert tenant.name in found and "volcano.sh/vgpu" in found


def test_a_namespace_is_over_its_quota(api, healthy, tenant, complaint):
    api.patch(f"{tenant.quotas_path}/budget", {"spec": {"hard": {MEMORY_KEY: "500"}}})

    found = complaint("usage")

    assert tenant.name in found and "600" in found and "500" in found


def test_a_pod_would_be_refused_today(api, healthy, tenant, complaint):
    lucky = tenant.pod_with({"gpu": 2, "gpumem": 100}, "lucky")
    api.create(lucky)
    api.patch("/api/v1/nodes/gpu-1", {"metadata": objects.hami_node("gpu-1", ["T4"])["metadata"]})

    assert f"{tenant.name}/lucky" in complaint("pods")
    assert api.find(path_of(lucky))


def test_the_installed_configuration_is_read_from_the_cluster(release, tenant, doctor):
    tenant.limit({"limits.example.com/vram": 1000})
    release.up({"hamiDeviceConfig": "nvidia:\n  resourceMemoryName: example.com/vram\n"})

    outcome = doctor("-o", "json")

    assert [each for each in outcome.json()["findings"] if each["level"] != "ok"] == []


def test_a_mode_label_that_names_no_mode(healthy, new_tenant, api, complaint):
    name = new_tenant({"gpugate.io/mode": "audit"}).name
    try:
        assert f"namespace {name} has the label gpugate.io/mode=audit" in complaint("modes")
    finally:
        api.patch(f"/api/v1/namespaces/{name}", {"metadata": {"labels": {"gpugate.io/mode": None}}})


def test_a_node_that_gives_no_size(api, release, tenant, complaint):
    release.up({"config": {"newNodeSeconds": 0}})
    api.create(objects.node("bare", {"gpu": 8}))

    assert "node bare does not say" in complaint("cards")


def test_a_pod_of_hami_in_an_exempt_namespace(api, healthy, complaint):
    pod = api.create(objects.pod("system", {"gpumem": 100}, namespace="kube-system", schedulerName="hami-scheduler"))
    try:
        assert "list kube-system under exemptions" in complaint("pods")
    finally:
        api.delete(path_of(pod))


def test_an_installation_that_only_observes_is_sound(release, tenant, doctor):
    release.up({"config": {"mode": "observe"}})

    assert {each["level"] for each in doctor("-o", "json").json()["findings"]} == {"ok"}
