"""`usage`, `check --live` and the kubectl plugin, run by users with few rights."""

import json
import os
import subprocess

import pytest
from support import binary, objects
from support.api import Api, eventually, path_of
from support.control_plane import find_tool
from support.tenant import MEMORY_KEY

RBAC = "rbac.authorization.k8s.io"
READER = ("pods", "resourcequotas", "nodes")


@pytest.fixture
def busy(api, release, tenant):
    """A tenant that uses 800 of its 1000 MiB. No replica runs: these commands need none."""
    tenant.limit(1000)
    release.up()
    api.create(tenant.pod_with({"gpu": 2, "gpumem": 300}, "trainer"))
    tenant.create(200, "notebook")
    release.stop_replicas()
    return tenant


@pytest.fixture
def user_who_reads(control_plane, api, tenant, tmp_path):
    """Makes the kubeconfig of a user who may list these resources: everywhere, or only in the tenant's namespace."""
    grants = []

    def make(*resources, everywhere=True):
        role, metadata = "ClusterRole" if everywhere else "Role", {"name": tenant.name, "namespace": tenant.name}
        rules = [{"apiGroups": [""], "resources": resources, "verbs": ["list"]}]
        binding = {
            "roleRef": {"apiGroup": RBAC, "kind": role, "name": tenant.name},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": tenant.name}],
        }
        for kind, body in ((role, {"rules": rules}), (f"{role}Binding", binding)):
            grants.append(api.create({"apiVersion": f"{RBAC}/v1", "kind": kind, "metadata": metadata, **body}))
        token = api.service_account_token(tenant.name, "default")
        user = Api(control_plane.url, control_plane.ca_file, token)
        eventually(lambda: user.request("GET", tenant.quotas_path).ok, "the grant to take effect")
        user.close()
        return control_plane.kubeconfig_for(tmp_path / "user.kubeconfig", {"token": token})

    yield make
    for grant in grants:
        api.delete(path_of(grant))


def figures(outcome):
    """{namespace: (used, limit)} from the JSON of `usage`."""
    return {
        quota["namespace"]: (limit["used"], limit["limit"])
        for quota in json.loads(outcome.stdout)["quotas"]
        for limit in quota["limits"]
        if limit["key"] == MEMORY_KEY
    }


def test_usage_needs_only_to_read_pods_quotas_and_nodes(busy, user_who_reads):
    outcome = binary.run("usage", "-A", "--nodes", "-o", "json", "--kubeconfig", user_who_reads(*READER))

    assert outcome.code == 0, outcome.stderr
    assert figures(outcome) == {busy.name: (800, 1000)}
    assert [pod["name"] for pod in outcome.json()["quotas"][0]["pods"]] == ["trainer", "notebook"]
    assert [card["id"] for card in outcome.json()["nodes"][0]["cards"]] == ["gpu-1-0", "gpu-1-1"]


def test_usage_of_one_namespace_works_with_rights_in_that_namespace_alone(busy, user_who_reads):
    kubeconfig = user_who_reads("pods", "resourcequotas", everywhere=False)

    own = binary.run("usage", "-n", busy.name, "-o", "json", "--kubeconfig", kubeconfig)
    everything = binary.run("usage", "-A", "--kubeconfig", kubeconfig)

    assert own.code == 0, own.stderr
    assert figures(own) == {busy.name: (800, 1000)}
    assert "nodes" in own.stderr
    assert everything.code == 2
    assert "list" in everything.stderr


def test_check_live_needs_only_to_read_and_writes_nothing(api, busy, user_who_reads):
    new = {"apiVersion": "v1", "kind": "List", "items": [busy.pod(200), busy.pod(1), busy.pod(20000)]}
    ledger = api.get(busy.ledger_path)

    flags = ("--live", "-o", "json", "--kubeconfig", user_who_reads(*READER))
    outcome = binary.run("check", "-f", "-", *flags, stdin=json.dumps(new))

    assert outcome.code == 1, outcome.stderr
    assert [result["reason"] for result in outcome.results] == [None, "QuotaExceeded", "NeverFits"]
    assert outcome.results[0]["placement"]["node"] == "gpu-1"
    assert len(busy.pods()) == 2
    assert api.get(busy.ledger_path) == ledger


@pytest.mark.parametrize("command", [("usage", "-A"), ("check", "--live", "-f", "-")], ids=["usage", "check"])
def test_a_missing_right_is_named(tenant, user_who_reads, command):
    kubeconfig = user_who_reads("resourcequotas", "nodes")

    outcome = binary.run(*command, "--kubeconfig", kubeconfig, stdin=json.dumps(tenant.pod()))

    assert outcome.code == 2
    assert "list" in outcome.stderr and "pods" in outcome.stderr


def test_check_contacts_no_cluster_without_live(control_plane, release, tmp_path):
    proxy = release.start_proxy()
    kubeconfig = control_plane.kubeconfig_for(tmp_path / "config", {"token": control_plane.token}, proxy.url)
    pod = objects.pod("offline", {"gpu": 1, "gpumem": 100})

    outcome = binary.run("check", "-f", "-", stdin=json.dumps(pod), env={"KUBECONFIG": str(kubeconfig)})

    assert outcome.code == 0, outcome.stderr
    assert proxy.requests == []


def test_the_kubectl_plugin_honours_context_namespace_and_kubeconfig(control_plane, busy, new_tenant, tmp_path):
    idle = new_tenant()
    idle.limit(500)
    (tmp_path / "kubectl-gpugate").symlink_to(binary.gpugate_path())
    # KUBECONFIG is a list, and the first file to set a value wins.
    contexts = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "idle",
        "contexts": [
            {"name": name, "context": {"cluster": "test", "user": "test", "namespace": each.name}}
            for name, each in (("idle", idle), ("busy", busy))
        ],
    }
    (tmp_path / "contexts").write_text(json.dumps(contexts))
    environment = control_plane.environment(
        PATH=f"{tmp_path}:{os.environ['PATH']}", KUBECONFIG=f"{tmp_path / 'contexts'}:{control_plane.kubeconfig}"
    )

    def usage(*flags):
        command = [find_tool("kubectl"), "gpugate", "usage", "-o", "json", *flags]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)

    assert figures(usage()) == {idle.name: (0, 500)}
    assert figures(usage("--context", "busy")) == {busy.name: (800, 1000)}
    assert figures(usage("--context=busy", "-n", idle.name)) == {idle.name: (0, 500)}
    unknown = usage("--context", "absent")
    assert unknown.returncode == 2 and "absent" in unknown.stderr
