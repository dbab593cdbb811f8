"""The chart repeats what the binary knows: profiles, flags, metrics and version. They must not drift apart."""

import json
import re
import subprocess

import pytest
import yaml
from support.api import eventually
from support.binary import EXAMPLES, gpugate_path, run
from support.control_plane import make_certificate
from support.objects import budget, pod, quota, write_list
from support.rendering import CHART, Rendered

ACME = {
    "resources": {"count": "acme.example/npu", "memory": "acme.example/npu-memory", "cores": "acme.example/npu-cores"},
    "inventory": {"format": "json", "annotation": "acme.example/register"},
    "selectors": {"useUuid": ["acme.example/use-uuid"], "mode": "acme.example/mode"},
    "rules": [{"check": {"value": "count", "max": 1}, "when": [{"annotation": "acme.example/class", "is": "present"}]}],
}
NEW_CHIP = {
    "commonWord": "Ascend999",
    "resourceName": "huawei.com/Ascend999",
    "resourceMemoryName": "huawei.com/Ascend999-memory",
    "memoryAllocatable": 65536,
    "memoryCapacity": 65536,
}


def names_in_chart(chart):
    return chart.names_in("validate/pods", "gpu-pod"), chart.names_in("validate/pod-updates", "frozen-field-changed")


def mounted_arguments(chart, folder):
    """The container's arguments, with the ConfigMap's files in `folder`."""
    for name, text in chart["ConfigMap"]["data"].items():
        (folder / name).write_text(text)
    return [re.sub("/etc/gpugate/(config|tls)", str(folder), argument) for argument in chart.container["args"]]


def names_in_binary(chart, folder):
    flags = [argument for argument in mounted_arguments(chart, folder) if "config=" in argument]
    asking, frozen = set(), set()
    for profile in run("profiles", "-o", "json", *flags).json()["profiles"]:
        if profile["enabled"]:
            asking |= {*profile["resources"].values(), *profile["requestAnnotations"], profile["slicePrefix"]} - {""}
            frozen |= {*profile["frozenAnnotations"]}
    return asking, frozen


def test_the_charts_match_names_are_the_binarys():
    generator = gpugate_path().with_name("gpugate-match-names")
    generated = subprocess.run([generator], capture_output=True, text=True, timeout=60, check=True).stdout
    assert (CHART / "files" / "match-names.yaml").read_text() == generated, "run ./dev generate"


def test_the_charts_image_is_the_binarys_version(default):
    assert default.container["image"] == ":".join(run("version").stdout.split()[:2])


@pytest.mark.parametrize(
    "config",
    [
        {},
        yaml.safe_load((EXAMPLES / "config.yaml").read_text()),
        {"hami": {"resources": {"count": "x.io/gpu", "memory": "x.io/memory"}}},
        {"profiles": {"volcano": {"resources": {"cores": "x.io/cores"}}}},
        {"profiles": {"whole": {"resources": {"slicePrefix": "x.io/slice-"}}}},
        {"volcano": {"enabled": False}, "kai": {"enabled": False}, "profiles": {"Ascend310P": {"enabled": False}}},
        {"profiles": {"acme": ACME}},
        {"volcano": {"enabled": None, "resources": {"memory": None}}, "kai": {"schedulerName": None, "shares": None}},
        {"volcano": {"enabled": "off"}, "kai": {"shares": {"fraction": "x.io/share"}}},
        {"hami": {"selectors": {"useType": []}}, "profiles": {"amd": {"resources": {"cores": ""}}}},
    ],
    ids=[
        "default",
        "example",
        "renamed",
        "renamed in full",
        "slices renamed",
        "disabled",
        "added",
        "blank",
        "words",
        "emptied",
    ],
)
def test_conditions_name_what_the_binary_reads(config, tmp_path):
    chart = Rendered({"config": config})
    assert names_in_chart(chart) == names_in_binary(chart, tmp_path)


@pytest.mark.parametrize(
    ("values", "added"),
    [
        ({"config": {"kai": {"shares": {"fraction": "x.io/share"}}}}, "x.io/share"),
        ({"config": {"hami": {"percentageAnnotation": "x.io/percent"}}}, "x.io/percent"),
        ({"hamiDeviceConfig": "nvidia: {resourceCountName: x.io/gpu, resourceMemoryName: x.io/mem}"}, "x.io/mem"),
        ({"hamiDeviceConfig": {"enflame": {"resourceNameGCU": "x.io/gcu"}}}, "x.io/gcu"),
        ({"hamiDeviceConfig": {"vnpus": [NEW_CHIP]}}, "huawei.com/Ascend999"),
        ({"hamiDeviceConfig": {"vnpus": {"configs": [NEW_CHIP]}}}, "hami.io/use-Ascend999-uuid"),
        ({"hamiDeviceConfig": {"iluvatars": [{"commonWord": "BI-V999"}]}}, "iluvatar.ai/BI-V999.vMem"),
    ],
)
def test_conditions_miss_no_added_name(values, added, tmp_path):
    chart = Rendered(values)
    (asking, frozen), (asks, freezes) = names_in_chart(chart), names_in_binary(chart, tmp_path)
    assert added in asks | freezes
    assert (asks - asking, freezes - frozen) == (set(), set())


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"exemptNamespaces": ["ops"]},
        {"exemptNamespaces": [], "kai": {"enabled": False}},
        {"exemptNamespaces": [], "kai": {"enabled": "no"}},
        {"exemptNamespaces": [], "kai": {"enabled": None, "helperNamespaces": None}},
        {"exemptNamespaces": [], "kai": {"helperNamespaces": []}},
    ],
)
def test_both_exempt_the_same_namespaces(config, tmp_path):
    chart = Rendered({"config": config})
    candidates = {"kube-system", "kube-public", "kai-resource-reservation", "kai-scale-adjust", "default", "ops"}
    invalid = [pod("p", {"gpu": 1, "gpucores": 101}, namespace=name) for name in candidates]
    (flag,) = (argument for argument in mounted_arguments(chart, tmp_path) if argument.startswith("--config="))
    results = run("check", flag, "-f", write_list(tmp_path / "pods.json", invalid), "-o", "json").results
    (selector,) = chart.entries["validate/pods"]["namespaceSelector"]["matchExpressions"]
    assert {result["namespace"] for result in results if result["allowed"]} == {*selector["values"]} - {"gate"}


def test_hamis_file_adds_neither_its_priority_nor_a_disabled_vendor():
    sections = {"nvidia": {"resourcePriorityName": "x.io/priority"}, "amd": {"resourceCountName": "amd.com/gpu"}}
    asking, _ = names_in_chart(
        Rendered({"hamiDeviceConfig": sections, "config": {"profiles": {"amd": {"enabled": False}}}})
    )
    assert not asking & {"x.io/priority", "amd.com/gpu"}


def test_kais_annotations_follow_its_scheduler():
    entry = Rendered({"config": {"kai": {"schedulerName": "runai-scheduler"}}}).entries["mutate/pods"]
    assert re.findall(r'== "(.*)"', entry["matchConditions"][0]["expression"]) == ["runai-scheduler"]


@pytest.mark.parametrize("enabled", [True, False])
def test_hamis_file_can_ask_for_the_overwrite_entry(enabled):
    chart = Rendered({"hamiDeviceConfig": {"nvidia": {"overwriteEnv": enabled}}})
    assert ("mutate/overwrite-env" in chart.entries) == enabled


@pytest.mark.parametrize("mode", ["self-managed", "cert-manager"])
def test_the_binary_serves_with_the_charts_arguments(mode, tmp_path, serve):
    certificate, _ = make_certificate(tmp_path / "tls", "/CN=gpugate")
    client = {"caBundle": certificate.read_text(), "names": ["kube-apiserver"]} if mode == "cert-manager" else {}
    values = {"tls": {"mode": mode, "client": client}, "server": {"shutdownDelaySeconds": 0}}
    chart = Rendered(values | {"hamiDeviceConfig": {"nvidia": {"defaultCores": 10}}})
    command, *flags = (
        re.sub(r"listen=:\d+", "listen=127.0.0.1:0", each) for each in mounted_arguments(chart, tmp_path)
    )
    assert command == "serve"
    server = serve(*flags, "--cluster", EXAMPLES / "cluster")
    for probe in ("readinessProbe", "livenessProbe"):
        assert server.get(chart.container[probe]["httpGet"]["path"])[0] == 200


def test_alerts_and_dashboard_use_metrics_that_exist(every_option, plane, serve):
    plane.api.create(quota("budget", {"gpumem": 100}, "default"))
    chart = Rendered(every_option)
    plane.api.create(chart["CustomResourceDefinition", "gpubudgets.gpugate.io"])
    everyone = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "Exists"}]}
    eventually(lambda: plane.api.try_create(budget("all", {"gpumem": 100}, namespaceSelector=everyone)).ok, "the type")
    files = ["--tls-cert-file", plane.certificate_file, "--tls-private-key-file", plane.key_file]
    exported = {name for name, _, _ in serve("--kubeconfig", plane.kubeconfig, *files).samples()}
    dashboard = json.loads(chart["ConfigMap", "gpugate-dashboard"]["data"]["gpugate.json"])
    for document in (chart["PrometheusRule"]["spec"], dashboard):
        used = set(re.findall(r"gpugate_\w+", json.dumps(document)))
        assert "gpugate_ready" in used
        assert used - exported == set()
