"""GPUBudget and AppliedGPUBudget as administrators and tenants meet them."""

import json

import pytest
import yaml
from support import binary, chart, objects
from support.api import Api, becomes, eventually, path_of
from support.team import BUDGETS, COPIES

DEFINITIONS = [
    f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{plural}.gpugate.io"
    for plural in ("gpubudgets", "appliedgpubudgets")
]
SELECTOR = {"matchLabels": {"team": "research"}}
HARD = {"gpugate.io/devices": 1}
WRONG_SPECS = {
    "no selector": ({"hard": HARD}, "namespaceSelector"),
    "an empty selector": ({"namespaceSelector": {}, "hard": HARD}, "namespaceSelector"),
    "empty labels": ({"namespaceSelector": {"matchLabels": {}}, "hard": HARD}, "namespaceSelector"),
    "a misspelt selector": ({"namespaceSelector": {"matchLabel": {"a": "b"}}, "hard": HARD}, "matchLabels"),
    "In with no values": (
        {"namespaceSelector": {"matchExpressions": [{"key": "a", "operator": "In"}]}, "hard": HARD},
        "need values",
    ),
    "a node's operator": (
        {"namespaceSelector": {"matchExpressions": [{"key": "a", "operator": "Gt", "values": ["1"]}]}, "hard": HARD},
        "operator",
    ),
    "GB": ({"namespaceSelector": SELECTOR, "hard": {"gpugate.io/memory": "80GB"}}, "quantity"),
    "a unit alone": ({"namespaceSelector": SELECTOR, "hard": {"gpugate.io/memory": "Gi"}}, "quantity"),
    "a negative number": ({"namespaceSelector": SELECTOR, "hard": {"gpugate.io/devices": -1}}, "0 or more"),
    "a negative size": ({"namespaceSelector": SELECTOR, "hard": {"gpugate.io/memory": "-1Gi"}}, "0 or more"),
}


def manifest(spec):
    return {"apiVersion": "gpugate.io/v1alpha1", "kind": "GPUBudget", "metadata": {"name": "wrong"}, "spec": spec}


@pytest.mark.parametrize(("spec", "cause"), WRONG_SPECS.values(), ids=WRONG_SPECS)
def test_the_api_server_and_check_refuse_a_wrong_budget(api, release, spec, cause):
    """No replica runs, and a plain POST does not look for unknown fields."""
    release.install()
    eventually(lambda: api.request("GET", BUDGETS).ok, "the type")

    reply = api.try_create(manifest(spec), dry_run=True)
    checked = binary.run("check", "-f", "-", stdin=json.dumps(manifest(spec)))

    assert (reply.status, checked.code) == (422, 2), (reply, checked)
    assert cause in reply.message
    assert cause in checked.stderr


def test_an_unknown_key_or_model_earns_a_warning_and_a_condition(api, release, tenant, new_team):
    (replica,) = release.up()
    team = new_team(1)

    reply = api.try_create(team.budget({"gpugate.io/devices.b200": 1, "gpugate.io/memroy": "1Gi", "pods": 5}))

    causes = [
        "no card has; the models are NVIDIA-Tesla T4",
        "did you mean gpugate.io/memory?",
        "put it in a ResourceQuota",
    ]
    assert [cause in warning for cause, warning in zip(causes, reply.warnings, strict=True)] == [True] * 3, reply
    valid = eventually(lambda: team.condition("Valid"), "the condition")
    assert (valid["status"], valid["reason"]) == ("False", "UnknownModel")
    assert all(cause in valid["message"] for cause in causes)
    assert replica.metric("gpugate_budget_valid", budget=team.name) == 0
    assert "write 80Mi" in api.try_patch(team.path, {"spec": {"hard": {"gpugate.io/memory": 80}}}).message

    api.patch(team.path, [{"op": "replace", "path": "/spec/hard", "value": {"gpugate.io/devices.t4": 1}}])

    becomes(
        lambda: (team.condition("Valid")["status"], team.status()["used"]), ("True", {"gpugate.io/devices.t4": "0"})
    )


@pytest.fixture
def two_teams(release, tenant, new_team):
    """The first uses 1536 MiB and 2 cards: 512 MiB in its first namespace, and the rest in its second."""
    release.up(replicas=2)
    ours, theirs = new_team(2), new_team(1)
    ours.limit({"gpugate.io/memory": "4Gi", "gpugate.io/devices.t4": 3})
    theirs.limit(1000)
    for member, mib in zip(ours.members, (512, 1024), strict=True):
        member.create(mib)
    summary = "memory: 1.5Gi/4Gi, devices.t4: 2/3"
    becomes(lambda: [each["status"]["summary"] for each in ours.copies().values()], [summary] * 2)
    becomes(lambda: (ours.status().get("summary"), len(theirs.copies())), (summary, 1))
    return ours, theirs


def test_an_administrator_sees_use_by_budget_and_then_by_namespace(control_plane, release, two_teams):
    ours, theirs = two_teams
    first, second = (member.name for member in ours.members)

    listed = control_plane.kubectl("get", "gpubudget", ours.name).stdout.splitlines()
    own = binary.run("usage", "-n", first, "-o", "json", "--kubeconfig", control_plane.kubeconfig).json()["budgets"]
    every = binary.run("usage", "-A", "-o", "json", "--kubeconfig", control_plane.kubeconfig).json()["budgets"]

    assert listed[0].split() == ["NAME", "NAMESPACES", "USED", "VALID", "EXCEEDED", "AGE"]
    assert listed[1].split()[1:-1] == ["2", "memory:", "1.5Gi/4Gi,", "devices.t4:", "2/3", "True", "False"]
    assert {each["name"]: each["used"]["gpugate.io/memory"] for each in ours.status()["namespaces"]} == {
        first: "512Mi",
        second: "1024Mi",
    }
    (budget,) = own
    assert {each["name"]: each["used"]["gpugate.io/memory"] for each in budget["namespaces"]} == {
        first: 512,
        second: 1024,
    }
    assert budget in every
    assert theirs.name in [each["name"] for each in every]
    for replica in release.running():
        labels = {"budget": ours.name, "key": "gpugate.io/memory"}
        assert [replica.metric(f"gpugate_budget_{name}", **labels) for name in ("used", "limit")] == [1536, 4096]
        assert replica.metric("gpugate_budget_namespace_used", namespace=second, **labels) == 1024


def test_a_tenant_with_view_sees_the_teams_total_and_nothing_of_others(control_plane, api, two_teams, tmp_path):
    ours, theirs = two_teams
    home, sibling = ours.members
    rbac = "rbac.authorization.k8s.io"
    api.create(
        {
            "apiVersion": f"{rbac}/v1",
            "kind": "RoleBinding",
            "metadata": {"name": "view", "namespace": home.name},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "view"},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": home.name}],
        }
    )
    token = api.service_account_token(home.name, "default")
    user = Api(control_plane.url, control_plane.ca_file, token)
    flags = (
        "-n",
        home.name,
        "-o",
        "json",
        "--kubeconfig",
        control_plane.kubeconfig_for(tmp_path / "user", {"token": token}),
    )
    copy = ours.copies()[home.name]

    seen = eventually(lambda: (reply := user.request("GET", path_of(copy))).ok and reply, "the right to read it")
    (shown,) = binary.run("usage", *flags).json()["budgets"]
    checked = binary.run("check", "--live", "-f", "-", *flags, stdin=json.dumps([home.pod(2561), home.pod(2560)]))

    assert seen.body["spec"] == {"hard": {"gpugate.io/memory": "4Gi", "gpugate.io/devices.t4": "3"}}
    assert seen.body["status"]["usedHere"] == {"gpugate.io/memory": "512Mi", "gpugate.io/devices.t4": "1"}
    assert [(each["used"], each["limit"]) for each in shown["limits"]] == [(1536, 4096), (2, 3)]
    assert [each["name"] for each in shown["namespaces"]] == [home.name]
    assert [each["allowed"] for each in checked.results] == [False, True]
    assert f'"{sibling.name}"' not in seen.text
    for path in (BUDGETS, ours.path, COPIES, path_of(theirs.copies()[theirs.members[0].name])):
        assert user.request("GET", path).status == 403
    assert user.try_patch(path_of(copy), {"spec": {"hard": {"gpugate.io/memory": "1Ti"}}}).status == 403
    user.close()


def test_an_edited_copy_changes_no_limit_and_is_put_right_and_then_nothing_is_written(api, two_teams):
    ours, _ = two_teams
    home = ours.members[0]
    copy = ours.copies()[home.name]

    api.patch(path_of(copy), {"spec": {"hard": {"gpugate.io/memory": "1Ti"}}})

    assert not home.would_admit(3000)
    becomes(lambda: ours.copies()[home.name]["spec"], copy["spec"])
    settled = api.get(ours.path), ours.copies()
    with pytest.raises(AssertionError, match="waited"):
        eventually(lambda: (api.get(ours.path), ours.copies()) != settled, "a write", timeout=3)


def test_doctor_knows_budgets(control_plane, api, release, two_teams, new_team):
    ours, _ = two_teams
    api.patch(ours.path, {"spec": {"hard": {"gpugate.io/memory": "1Gi", "gpugate.io/devices.h100": 1}}})
    becomes(lambda: ours.status()["observedGeneration"], 2)
    api.create(objects.node("unnamed", {"gpu": 1}, {"nvidia.com/gpu.memory": 1000}))
    release.stop_replicas()
    nobody = new_team(0)
    nobody.limit(1)

    outcome = binary.run("doctor", "--kubeconfig", control_plane.kubeconfig)

    for text in (
        f"budget {ours.name}: gpugate.io/devices.h100 names a model that no card has",
        f"over budget {ours.name}, gpugate.io/memory: used 1536 MiB, limit 1024 MiB",
        f"budget {nobody.name} selects no namespace",
        f"no replica has reported on budget {nobody.name}",
        "the cards of unnamed, which name no model",
    ):
        assert text in outcome.stdout


def test_it_runs_without_the_definitions_notices_them_and_they_outlive_it(
    control_plane, api, scratch_release, tenant, new_team
):
    release = scratch_release
    for path in DEFINITIONS:
        api.delete(path)
    becomes(lambda: [path for path in DEFINITIONS if api.find(path)], [])
    (replica,) = release.up({"crds": {"install": False}})
    team = new_team(1)
    team.members[0].create(600)
    assert not api.find(DEFINITIONS[0])

    release.upgrade("--set=crds.install=true")
    team.limit(1000)

    becomes(lambda: team.status().get("summary"), "limits.nvidia.com/gpumem: 600/1000")
    assert not replica.validate(team.members[0].pod(401))["allowed"]
    release.helm_uninstall()
    assert api.find(team.path)
    assert control_plane.run("helm", "status", chart.NAME, "-n", chart.NAMESPACE).returncode != 0


def test_the_example_applies_as_it_is(api, release, apply):
    release.install()
    eventually(lambda: api.request("GET", BUDGETS).ok, "the type")
    documents = list(yaml.safe_load_all((binary.EXAMPLES / "teams" / "cluster" / "budgets.yaml").read_text()))

    done = apply({"apiVersion": "v1", "kind": "List", "items": documents}, "--dry-run=server")

    assert (done.returncode, done.stdout.count("gpubudget.gpugate.io/")) == (0, 2), done
