"""What the chart renders for given values."""

import base64

import pytest
import yaml
from support.binary import version
from support.rendering import HelmError, Rendered, helm

NOT_FOR_AKS = {"admissions.enforcer/disabled": "true"}
PEM = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
POD_ENTRIES = {"mutate/pods", "validate/pods", "validate/pod-updates"}
ADVISORY_ENTRIES = {
    "validate/visible-devices",
    "validate/workloads",
    "validate/quotas",
    "validate/budgets",
    "validate/near-misses",
}


def grants(role):
    return {
        (resource, *rule.get("resourceNames", [])): set(rule["verbs"])
        for rule in role["rules"]
        for resource in rule["resources"]
    }


def failing_closed(chart):
    return {name for name, entry in chart.entries.items() if entry["failurePolicy"] == "Fail"}


def bundles(chart):
    return {entry["clientConfig"].get("caBundle") for entry in chart.entries.values()}


def test_lint_passes(every_option):
    for values in ({}, every_option):
        assert "0 chart(s) failed" in helm("lint", "--strict", values=values)


def test_two_renders_are_identical(default, every_option):
    assert Rendered().text == default.text
    assert Rendered(every_option).text == Rendered(every_option).text


def test_optional_objects_are_opt_in(default, every_option):
    assert default.kinds == {
        *("Deployment", "Service", "ConfigMap", "PodDisruptionBudget", "CustomResourceDefinition"),
        *("ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
        *("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "FlowSchema", "PriorityLevelConfiguration"),
    }
    added = Rendered(every_option).kinds - default.kinds
    assert added == {"NetworkPolicy", "ServiceMonitor", "PrometheusRule", "Certificate", "Issuer"}


@pytest.mark.parametrize(
    ("release", "values", "name"),
    [("gpugate", {}, "gpugate"), ("prod", {}, "prod-gpugate"), ("prod", {"fullnameOverride": "door"}, "door")],
)
def test_one_name_ties_everything_together(release, values, name):
    chart = Rendered(values, release)
    own = [each for each in chart.objects if each["kind"] != "CustomResourceDefinition"]
    assert {each["metadata"]["name"] for each in own} == {name, f"{name}-view"}
    assert {f"--service-name={name}", f"--webhook-name={name}", f"--cert-secret={name}-tls"} <= {
        *chart.container["args"]
    }
    assert {entry["clientConfig"]["service"]["name"] for entry in chart.entries.values()} == {name}
    assert chart["Service"]["spec"]["selector"].items() <= chart.pod["metadata"]["labels"].items()


def test_helms_conventions(every_option):
    given = {"enabled": True, "commonLabels": {"team": "ml"}, "serviceAccount": {"annotations": {"role": "x"}}}
    chart = Rendered(every_option | given)
    wanted = {"team": "ml", "helm.sh/chart": f"gpugate-{version()}"}
    assert all(
        wanted.items() <= each["metadata"]["labels"].items() for each in (*chart.objects, *chart.hooks, chart.pod)
    )
    assert chart["ServiceAccount"]["metadata"]["annotations"] == {"role": "x"}
    assert "team" not in chart["Deployment"]["spec"]["selector"]["matchLabels"]


def test_the_test_pod_is_not_behind_the_service(default):
    (pod,) = (each for each in default.hooks if each["kind"] == "Pod")
    assert not default["Service"]["spec"]["selector"].items() <= pod["metadata"]["labels"].items()


def test_the_definitions_can_be_left_out():
    assert "CustomResourceDefinition" not in Rendered({"crds": {"install": False}}).kinds


def test_ports_line_up():
    chart = Rendered({"service": {"port": 9443}, "server": {"port": 10250, "healthPort": 9090}})
    assert {entry["clientConfig"]["service"]["port"] for entry in chart.entries.values()} == {9443}
    named = {port["name"]: port["containerPort"] for port in chart.container["ports"]}
    routes = {port["port"]: named[port["targetPort"]] for port in chart["Service"]["spec"]["ports"]}
    assert routes == {9443: 10250, 9090: 9090}
    assert {"--listen=:10250", "--health-listen=:9090"} <= {*chart.container["args"]}


def test_only_the_pod_entries_fail_closed(default, every_option):
    assert default.entries.keys() == POD_ENTRIES | ADVISORY_ENTRIES
    assert failing_closed(default) == POD_ENTRIES
    assert failing_closed(Rendered(every_option)) == POD_ENTRIES


@pytest.mark.parametrize("mode", ["warn", "observe"])
def test_the_other_modes_fail_open_unless_told_otherwise(mode):
    assert failing_closed(Rendered({"config": {"mode": mode}})) == set()
    assert failing_closed(Rendered({"config": {"mode": mode}, "webhook": {"failurePolicy": "Fail"}})) == POD_ENTRIES


def test_advisory_entries_can_be_left_out():
    webhook = {"workloads": False, "quotas": False, "nearMisses": False}
    chart = Rendered({"webhook": webhook, "config": {"policy": {"denyVisibleDevices": False}}})
    assert chart.entries.keys() == POD_ENTRIES


def test_entries_allow_dry_runs_and_later_mutators(every_option):
    for name, entry in Rendered(every_option).entries.items():
        phase = name.partition("/")[0]
        assert entry["sideEffects"] == "NoneOnDryRun"
        assert entry["clientConfig"]["service"]["path"] == f"/{phase}"
        assert entry.get("reinvocationPolicy") == {"mutate": "IfNeeded", "validate": None}[phase]


@pytest.mark.parametrize(
    ("config", "exempt"),
    [
        ({}, ["kube-system", "kai-resource-reservation", "kai-scale-adjust", "gate"]),
        ({"exemptNamespaces": ["ops"]}, ["ops", "kai-resource-reservation", "kai-scale-adjust", "gate"]),
        ({"exemptNamespaces": [], "kai": {"enabled": False}}, ["gate"]),
    ],
)
def test_only_an_administrator_can_exempt(config, exempt):
    by_name = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": exempt}
    for entry in Rendered({"config": config}).entries.values():
        assert entry["namespaceSelector"] == {"matchExpressions": [by_name]}
        assert "objectSelector" not in entry


def test_configuration_arrives_verbatim_and_replaces_the_pods(default):
    config = {
        "ledger": {"keepSeconds": 0.5},
        "pools": [{"dialect": "hami", "cards": 1, "memoryMiB": 1048576, "labels": {"spot": "true"}}],
    }
    device_config = "# HAMi's\nnvidia:\n  defaultCores: 10\n"
    chart = Rendered({"config": config, "hamiDeviceConfig": device_config})
    assert yaml.safe_load(chart["ConfigMap"]["data"]["config.yaml"]) == config
    assert chart["ConfigMap"]["data"]["device-config.yaml"] == device_config
    assert chart.pod["metadata"]["annotations"] != default.pod["metadata"]["annotations"]


def test_self_managed_rights_name_their_objects(default):
    assert bundles(default) == {None}
    assert grants(default["Role"]) == {
        ("configmaps",): {"get", "list", "watch", "create", "update", "delete"},
        ("secrets",): {"create"},
        ("secrets", "gpugate-tls"): {"get", "list", "watch", "update"},
    }
    writable = {
        target
        for target, verbs in grants(default["ClusterRole", "gpugate"]).items()
        if verbs - {"get", "list", "watch"}
    }
    assert writable == {
        ("resourcequotas/status",),
        ("gpubudgets/status",),
        ("appliedgpubudgets",),
        ("mutatingwebhookconfigurations", "gpugate"),
        ("validatingwebhookconfigurations", "gpugate"),
    }


def mounted_secret(chart):
    """Also checks that gpugate reads its certificate from files, and has no right to manage one."""
    assert "--tls-cert-file=/etc/gpugate/tls/tls.crt" in chart.container["args"]
    resources = {target[0] for target in grants(chart["Role"]) | grants(chart["ClusterRole", "gpugate"])}
    assert not resources & {"secrets", "mutatingwebhookconfigurations", "validatingwebhookconfigurations"}
    (name,) = (volume["secret"]["secretName"] for volume in chart.pod["spec"]["volumes"] if "secret" in volume)
    return name


def test_cert_manager_gets_a_ca_of_its_own():
    chart = Rendered({"tls": {"mode": "cert-manager"}})
    serving, authority = chart["Certificate", "gpugate"]["spec"], chart["Certificate", "gpugate-ca"]["spec"]
    assert (serving["secretName"], serving["dnsNames"]) == (mounted_secret(chart), ["gpugate.gate.svc"])
    assert chart["Issuer", serving["issuerRef"]["name"]]["spec"] == {"ca": {"secretName": authority["secretName"]}}
    assert chart["Issuer", authority["issuerRef"]["name"]]["spec"] == {"selfSigned": {}}
    assert bundles(chart) == {None}
    for configuration in chart.configurations.values():
        assert configuration["metadata"]["annotations"] == NOT_FOR_AKS | {
            "cert-manager.io/inject-ca-from": "gate/gpugate"
        }


def test_cert_manager_uses_a_given_issuer():
    issuer = {"kind": "ClusterIssuer", "name": "company"}
    chart = Rendered({"tls": {"mode": "cert-manager", "certManager": {"issuerRef": issuer}}})
    assert chart["Certificate"]["spec"]["issuerRef"] == issuer
    assert "Issuer" not in chart.kinds


def test_an_existing_secret_brings_its_bundle():
    chart = Rendered({"tls": {"mode": "existing-secret", "existingSecret": {"name": "mine", "caBundle": PEM}}})
    assert mounted_secret(chart) == "mine"
    assert bundles(chart) == {base64.b64encode(PEM.encode()).decode()}


def test_an_existing_secret_may_have_its_bundle_injected():
    tls = {"mode": "existing-secret", "existingSecret": {"name": "mine"}}
    chart = Rendered({"tls": tls, "webhook": {"annotations": {"example.io/inject": "true"}}})
    assert bundles(chart) == {None}
    assert chart["ValidatingWebhookConfiguration"]["metadata"]["annotations"] == NOT_FOR_AKS | {
        "example.io/inject": "true"
    }


def test_client_certificates():
    chart = Rendered({"tls": {"client": {"caBundle": PEM, "names": ["kube-apiserver"]}}})
    assert chart["ConfigMap"]["data"]["client-ca.crt"] == PEM
    assert chart.container["args"][-2:] == [
        "--client-ca-file=/etc/gpugate/config/client-ca.crt",
        "--client-name=kube-apiserver",
    ]


def test_a_single_replica_cannot_block_a_drain(default):
    assert default["Deployment"]["spec"]["replicas"] == 2
    assert "PodDisruptionBudget" not in Rendered({"replicas": 1}).kinds


def test_a_digest_wins_over_the_tag():
    digest = "sha256:" + "0" * 64
    assert Rendered({"image": {"tag": "edge"}}).container["image"] == "gpugate:edge"
    assert Rendered({"image": {"tag": "edge", "digest": digest}}).container["image"] == f"gpugate@{digest}"


def test_scheduling_values_reach_the_pod():
    given = {
        "priorityClassName": "system-cluster-critical",
        "tolerations": [{"operator": "Exists"}],
        "affinity": {"nodeAffinity": {}},
        "topologySpreadConstraints": [{"topologyKey": "rack"}],
        "hostNetwork": True,
    }
    spec = Rendered(given).pod["spec"]
    assert {key: spec[key] for key in given} == given


def test_network_policy_limits_each_port_by_itself():
    peers = [{"ipBlock": {"cidr": "192.0.2.0/28"}}]
    policy = Rendered({"networkPolicy": {"enabled": True, "webhookFrom": peers}})["NetworkPolicy"]["spec"]
    allowed = {rule["ports"][0]["port"]: rule.get("from") for rule in policy["ingress"]}
    assert allowed == {"webhook": peers, "health": None}


def test_alerts_follow_the_name_of_the_service():
    chart = Rendered({"alerts": {"enabled": True, "labels": {"release": "prometheus"}}}, "prod")
    assert chart["PrometheusRule"]["metadata"]["labels"]["release"] == "prometheus"
    (group,) = chart["PrometheusRule"]["spec"]["groups"]
    assert {'job="prod-gpugate"' in rule["expr"] for rule in group["rules"] if "gpugate_" in rule["expr"]} == {True}


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"replica": 3}, "replica"),
        ({"config": {"mode": "audit"}}, "mode"),
        ({"config": {"exemptNamespace": ["ops"]}}, "exemptNamespace"),
        ({"tls": {"mode": "manual"}}, "self-managed"),
        ({"tls": {"selfManaged": {"certLifetime": "3 months"}}}, "certLifetime"),
        ({"tls": {"mode": "existing-secret", "existingSecret": {"caBundle": PEM}}}, "existingSecret.name is required"),
        ({"tls": {"mode": "existing-secret", "existingSecret": {"name": "mine"}}}, "caBundle is required"),
        (
            {
                "tls": {"mode": "existing-secret", "existingSecret": {"name": "mine"}},
                "webhook": {"annotations": {"team": "a"}},
            },
            "caBundle is required",
        ),
        ({"tls": {"client": {"caBundle": "LS0tLS1CRUdJTg=="}}}, "caBundle"),
        ({"tls": {"client": {"names": ["kube-apiserver"]}}}, "needs tls.client.caBundle"),
        ({"webhook": {"timeoutSeconds": 31}}, "timeoutSeconds"),
        ({"hamiDeviceConfig": "device-config.yaml"}, "hamiDeviceConfig is not a YAML map"),
        ({"config": {"hami": {"values": {"resourceCountName": "x.io/gpu"}}}}, "values"),
    ],
)
def test_bad_values_are_refused(values, complaint):
    with pytest.raises(HelmError, match=complaint):
        Rendered(values)
