"""What the chart does on the real API server, apart from admission."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from support import binary, chart
from support.api import eventually

OWN = f"/api/v1/namespaces/{chart.NAMESPACE}"
TEST_POD = f"{OWN}/pods/{chart.NAME}-test"


@pytest.fixture
def restricted(api):
    label = "pod-security.kubernetes.io/enforce"
    api.patch(OWN, {"metadata": {"labels": {label: "restricted"}}})
    yield
    api.patch(OWN, {"metadata": {"labels": {label: None}}})


def test_the_pods_pass_the_restricted_level_and_name_no_user(api, scratch_release, restricted):
    scratch_release.install({"podLabels": {"under-test": "restricted"}})

    pods = eventually(lambda: api.items(f"{OWN}/pods?labelSelector=under-test"), "the Deployment's pods")

    # OpenShift gives each namespace a range of its own, and refuses anything else.
    assert not re.search("runAsUser|runAsGroup|fsGroup", str(pods[0]["spec"]))


@pytest.mark.parametrize("is_up", [True, False])
def test_helm_test(control_plane, api, release, restricted, tmp_path, is_up):
    """This plays the kubelet: it runs the pod's command as the pod's service account, and reports how that ended."""
    release.up()
    if not is_up:
        release.stop_replicas()
    api.delete(TEST_POD)

    with ThreadPoolExecutor(1) as background:
        helm = background.submit(control_plane.run, "helm", "test", chart.NAME, "-n", chart.NAMESPACE, "--timeout=60s")
        spec = eventually(lambda: api.find(TEST_POD), "the test pod")["spec"]
        for name, text in api.get(f"{chart.CONFIG_MAPS}/{spec['volumes'][0]['configMap']['name']}")["data"].items():
            (tmp_path / name).write_text(text)
        (container,) = spec["containers"]
        arguments = [
            each.replace(container["volumeMounts"][0]["mountPath"], str(tmp_path)) for each in container["args"]
        ]
        token = api.service_account_token(chart.NAMESPACE, spec["serviceAccountName"])
        outcome = binary.run(
            *arguments, "--kubeconfig", control_plane.kubeconfig_for(tmp_path / "own", {"token": token})
        )
        api.patch(f"{TEST_POD}/status", {"status": {"phase": "Failed" if outcome.code else "Succeeded"}})

    assert ("passed through both webhooks" if is_up else "failed calling webhook") in outcome.stdout
    assert (helm.result().returncode == 0) == is_up
    assert api.items("/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings") == []


def test_the_alert_for_an_unreachable_webhook_names_what_the_api_server_counts(api, release, tenant):
    rules = yaml.safe_load((chart.CHART / "files" / "alerts.yaml").read_text())["groups"][0]["rules"]
    (expression,) = (rule["expr"] for rule in rules if rule["alert"] == "GpugateUnreachable")
    metric, names, error = re.search(r'(\w+)\{name=~"(.*?)",\s*(error_type=".*?")', expression).groups()

    def counted():
        samples = re.findall(
            rf'^{metric}\{{{error},name="{names}",.* (\d+)$', api.request("GET", "/metrics").text, re.MULTILINE
        )
        return sum(map(int, samples))

    release.up()
    before = counted()
    release.stop_replicas()

    assert not tenant.try_create().ok
    assert counted() == before + 1
