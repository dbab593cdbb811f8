"""The life of a GPU pod, as kubectl and the API server show it."""

import json
import re

from support import objects
from support.api import becomes, eventually, path_of
from support.tenant import MEMORY, MEMORY_KEY, limits_of

PERCENTAGE = "nvidia.com/gpumem-percentage"


def bind(api, pod, node):
    binding = {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": pod["metadata"]["name"]}}
    api.request("POST", f"{path_of(pod)}/binding", binding | {"target": {"kind": "Node", "name": node}}).checked()


def test_a_dry_run_shows_the_patched_pod_and_reserves_nothing(release, tenant, apply):
    tenant.limit(8000)
    (replica,) = release.up()

    done = apply(tenant.pod_with({"gpu": 2}, annotations={PERCENTAGE: "25%"}), "--dry-run=server", "-o=json")

    assert done.returncode == 0, done.stderr
    patched = json.loads(done.stdout)
    assert limits_of(patched) == {"nvidia.com/gpu": 2, PERCENTAGE: 25}
    resources = patched["spec"]["containers"][0]["resources"]
    assert resources["requests"] == resources["limits"]
    assert patched["spec"]["schedulerName"] == "hami-scheduler"
    assert "7680" in patched["metadata"]["annotations"]["gpugate.io/charge"]
    assert tenant.charged(replica) == 0
    assert replica.metric("gpugate_ledger_writes_total") == 0
    assert tenant.pods() == []


def test_a_dry_run_shows_the_refusal_with_its_figures(release, tenant, apply):
    tenant.limit(1000)
    (replica,) = release.up()
    tenant.create(300)

    done = apply(tenant.pod_with({"gpu": 2, "gpumem": 400}), "--dry-run=server")

    assert done.returncode == 1
    assert "Error from server (Forbidden)" in done.stderr
    assert (
        f"exceeded quota: budget, {MEMORY_KEY}: requested 800 MiB (2 GPUs x 400 MiB), used 300 MiB, limit 1000 MiB"
    ) in done.stderr
    assert tenant.charged(replica) == 300


def test_a_dry_run_prints_the_forecast(release, tenant, apply):
    release.up()

    done = apply(tenant.pod(2000, annotations={"nvidia.com/use-gpuuuid": "gpu-1-0"}), "--dry-run=server")

    assert done.returncode == 0, done.stderr
    assert re.search(r"^Warning: forecast: .*gpu-1-0", done.stderr, re.MULTILINE), done.stderr


def test_a_dry_run_says_why_a_pod_must_wait(api, release, tenant, apply):
    release.up()
    holder = tenant.create(15000)
    bind(api, holder, "gpu-1")
    record = {"hami.io/vgpu-node": "gpu-1", "hami.io/vgpu-devices-allocated": "gpu-1-0,NVIDIA,15000,0:;"}
    api.patch(path_of(holder), {"metadata": {"annotations": record}})
    waiting = tenant.pod(2000, annotations={"nvidia.com/use-gpuuuid": "gpu-1-0"})

    eventually(lambda: "no room now" in str(api.try_create(waiting, dry_run=True).warnings), "the card to be full")
    done = apply(waiting, "--dry-run=server")

    assert done.returncode == 0, done.stderr
    assert re.search(r"^Warning: no room now: .*360 MiB", done.stderr, re.MULTILINE), done.stderr


def test_a_volcano_percentage_is_stored_as_memory(api, release, tenant):
    api.create(objects.volcano_node("ridge"))
    release.up()

    stored = api.create(tenant.pod_with({"vgpu-number": 2, "vgpu-memory-percentage": 33}))

    assert limits_of(stored) == {"volcano.sh/vgpu-number": 2, "volcano.sh/vgpu-memory": 7599}
    assert stored["spec"]["schedulerName"] == "volcano"


def test_a_real_create_is_charged_and_kubectl_describes_it(control_plane, api, release, tenant):
    tenant.limit({"gpumem": 900, "gpucores": 100, "gpu": 4, "gpugate.io/memory": "1Gi"})
    release.up()

    api.create(tenant.pod_with({"gpu": 2, "gpumem": 400, "gpucores": 30}))

    assert "used 800 MiB" in tenant.try_create(101).message
    becomes(tenant.shown, 800)
    described = control_plane.kubectl("-n", tenant.name, "describe", "quota").stdout
    rows = [line.split() for line in described.splitlines()]
    assert [MEMORY_KEY, "800", "900"] in rows
    assert ["limits.nvidia.com/gpucores", "60", "100"] in rows
    assert ["limits.nvidia.com/gpu", "2", "4"] in rows
    assert ["gpugate.io/memory", "800Mi", "1Gi"] in rows


def test_deleting_a_pod_frees_its_charge(api, release, tenant):
    tenant.limit(1000)
    release.up()
    pod = tenant.create(1000)
    assert not tenant.would_admit(1)

    api.delete(path_of(pod))

    eventually(lambda: tenant.would_admit(1000), "the room to come back", timeout=5)
    becomes(tenant.shown, 0)


def test_a_pod_that_ends_frees_its_charge(api, release, tenant):
    tenant.limit(1000)
    (replica,) = release.up()
    succeeds, fails = tenant.create(700), tenant.create(300)
    assert tenant.charged(replica) == 1000

    api.patch(f"{path_of(succeeds)}/status", {"status": {"phase": "Succeeded"}})
    becomes(lambda: tenant.charged(replica), 300, timeout=5)
    api.patch(f"{path_of(fails)}/status", {"status": {"phase": "Failed"}})
    becomes(lambda: tenant.charged(replica), 0, timeout=5)

    assert tenant.try_create(1000).ok


def test_a_terminating_pod_counts_until_its_grace_period_is_over(api, release, tenant):
    tenant.limit(1000)
    (replica,) = release.up()
    slow, quick = tenant.create(700), tenant.create(300)

    for pod, grace in ((slow, 600), (quick, 1)):
        bind(api, pod, "gpu-1")
        api.request("DELETE", path_of(pod), {"gracePeriodSeconds": grace}).checked()

    becomes(lambda: tenant.charged(replica), 700)
    assert len(tenant.pods()) == 2


def test_a_percentage_is_priced_again_once_the_pod_is_bound(api, release, tenant):
    api.create(objects.hami_node("large", ["A100"]))
    tenant.limit(10000)
    release.up()
    pod = api.create(tenant.pod_with({"gpu": 1, PERCENTAGE: 10}))
    becomes(tenant.shown, 8192)

    bind(api, pod, "gpu-1")

    becomes(tenant.shown, 1536)


def test_editing_a_quota_takes_effect(api, release, tenant):
    quota = tenant.limit(1000)
    release.up()
    assert not tenant.would_admit(2000)

    api.patch(path_of(quota), {"spec": {"hard": {MEMORY_KEY: "2000"}}})
    eventually(lambda: tenant.would_admit(2000), "the raised limit", timeout=5)
    api.patch(path_of(quota), {"spec": {"hard": {MEMORY_KEY: "0"}}})
    eventually(lambda: not tenant.would_admit(1), "the lowered limit", timeout=5)
    api.delete(path_of(quota))
    eventually(lambda: tenant.would_admit(9000), "the limit to go", timeout=5)


def test_a_new_quota_counts_the_pods_that_are_already_there(api, release, tenant):
    release.up()
    tenant.create(600)
    assert api.find(tenant.ledger_path) is None

    tenant.limit(1000)

    becomes(tenant.shown, 600)
    assert "used 600 MiB" in tenant.try_create(401).message


def test_editing_a_node_takes_effect(api, release, tenant):
    release.up()
    assert "15360" in tenant.try_create(40000).message

    api.patch("/api/v1/nodes/gpu-1", {"metadata": objects.hami_node("gpu-1", ["A100"])["metadata"]})

    eventually(lambda: tenant.would_admit(40000), "the larger card", timeout=5)


def test_a_heartbeat_leaves_the_inventory_alone(api, release, tenant):
    (replica,) = release.up()
    before = replica.metric("gpugate_inventory_changes_total")

    for second in range(5):
        beat = {"type": "Ready", "status": "True", "lastHeartbeatTime": f"2030-01-01T00:00:0{second}Z"}
        api.patch("/api/v1/nodes/gpu-1/status", {"status": {"conditions": [beat]}})
    api.create(objects.hami_node("large", ["A100"]))

    eventually(lambda: tenant.would_admit(40000), "the node that came after the heartbeats")
    becomes(lambda: replica.metric("gpugate_inventory_changes_total"), before + 1)


def test_the_share_of_a_live_kai_pod_is_frozen(control_plane, api, release, tenant):
    api.create(objects.labelled_node("plain"))
    release.up()
    api.create(tenant.pod_with({}, "shared", annotations={"gpu-fraction": "0.25"}, schedulerName="kai-scheduler"))

    def annotate(change):
        return control_plane.kubectl("-n", tenant.name, "annotate", "--overwrite", "pod", "shared", change)

    for change in ("gpu-fraction=0.9", "gpu-fraction-", "gpu-fraction-num-devices=2"):
        done = annotate(change)
        assert done.returncode == 1
        assert "denied the request" in done.stderr and "gpu-fraction" in done.stderr
    assert annotate("example.com/note=fine").returncode == 0


def test_setting_a_deadline_is_checked_against_the_scope_it_enters(api, release, tenant):
    tenant.limit(1000, "services", scopes=["NotTerminating"])
    tenant.limit(500, "batch", scopes=["Terminating"])
    release.up()
    large, small, other = tenant.create(501), tenant.create(300), tenant.create(199)
    deadline = {"spec": {"activeDeadlineSeconds": 3600}}

    assert "exceeded quota: batch" in api.try_patch(path_of(large), deadline).message
    api.patch(path_of(small), deadline)
    assert "used 300 MiB" in tenant.try_create(201, activeDeadlineSeconds=60).message
    api.patch(path_of(other), deadline)

    becomes(lambda: (tenant.shown(quota="services"), tenant.shown(quota="batch")), (501, 499))
    eventually(lambda: tenant.would_admit(499), "the room that the pods left behind")


def test_a_pod_that_native_quota_refuses_reserves_nothing(api, release, tenant):
    quota = tenant.limit({"gpumem": 1000, "pods": 1})
    (replica,) = release.up()
    tenant.create(100)
    becomes(tenant.shown, 100)
    assert api.get(path_of(quota))["status"]["used"]["pods"] == "1"

    refusals = [tenant.try_create(300) for _ in range(4)]

    assert all(reply.status == 403 and "pods" in reply.message for reply in refusals), refusals
    assert tenant.charged(replica) == 100


def test_a_duplicate_name_is_charged_once(release, tenant):
    tenant.limit(1000)
    (replica,) = release.up()
    tenant.create(400, "twin")

    assert [tenant.try_create(400, "twin").status for _ in range(4)] == [409] * 4

    assert tenant.charged(replica) == 400
    assert tenant.try_create(600).ok


def test_a_tenant_cannot_opt_out(release, new_tenant, tenant):
    opt_out = {"hami.io/webhook": "ignore", "gpugate.io/mode": "warn"}
    labelled = new_tenant({"hami.io/webhook": "ignore"})
    labelled.limit(100)
    release.up()

    assert "exceeded quota" in labelled.try_create(200, labels=opt_out, schedulerName="mine").message


def test_a_size_written_as_an_annotation_earns_a_warning(api, release, tenant):
    release.up()

    reply = api.try_create(tenant.pod_with({"cpu": 1}, annotations={MEMORY: "2000"}))

    assert reply.ok and any(MEMORY in warning for warning in reply.warnings), reply
