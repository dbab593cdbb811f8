"""Volcano's and KAI's own types, which may be installed before or after gpugate."""

from support import chart, crds, objects
from support.api import eventually, path_of


def test_queue_types_installed_after_start_up_are_picked_up(api, release, tenant):
    api.create(objects.volcano_node("ridge"))
    api.create(objects.labelled_node("plain"))
    release.up()
    volcano_pod = tenant.pod_with(
        {"vgpu-number": 2, "vgpu-memory": 3000}, annotations={"scheduling.volcano.sh/queue-name": "search"}
    )
    kai_pod = tenant.pod_with(
        {},
        annotations={"gpu-fraction": "0.75"},
        labels={"kai.scheduler/queue": "vision"},
        schedulerName="kai-scheduler",
    )

    def refusal(pod):
        return api.try_create(pod, dry_run=True).message

    assert (refusal(volcano_pod), refusal(kai_pod)) == ("", "")

    with crds.installed(api, crds.VOLCANO_QUEUE, crds.KAI_QUEUE):
        search = api.create(objects.volcano_queue("search", {"vgpu-memory": 5000}))
        api.create(objects.kai_queue("research", 0.5))
        api.create(objects.kai_queue("vision", -1, parent="research"))

        assert "search" in eventually(lambda: refusal(volcano_pod), "Volcano's ceiling", timeout=30, interval=0.2)
        assert "research" in eventually(lambda: refusal(kai_pod), "KAI's ceiling", timeout=30, interval=0.2)
        api.patch(path_of(search), {"spec": {"capability": {"volcano.sh/vgpu-memory": "6000"}}})
        eventually(lambda: not refusal(volcano_pod), "the raised ceiling")

    eventually(lambda: not refusal(kai_pod), "the ceiling to go with its type")


def test_queues_that_can_no_longer_be_listed_are_kept_and_reported(api, scratch_release, tenant):
    api.create(objects.volcano_node("ridge"))
    too_large = tenant.pod_with({"vgpu-number": 2, "vgpu-memory": 3000})
    role = f"/apis/rbac.authorization.k8s.io/v1/clusterroles/{chart.NAME}"

    with crds.installed(api, crds.VOLCANO_QUEUE):
        queue = api.create(objects.volcano_queue("default", {"vgpu-memory": 5000}))
        scratch_release.install()
        proxy = scratch_release.start_proxy()
        replica = scratch_release.start_replica(proxy=proxy)
        scratch_release.await_admission()

        def forbidden():
            return replica.metric("gpugate_watch_forbidden", resource="queues.scheduling.volcano.sh")

        def forbidden_after_a_cut():
            proxy.cut_watches()
            return forbidden()

        assert forbidden() == 0
        rules = api.get(role)["rules"]
        api.patch(role, {"rules": [rule for rule in rules if "queues" not in rule["resources"]]})
        eventually(forbidden_after_a_cut, "the 403", interval=0.5)
        assert "exceeded queue" in api.try_create(too_large, dry_run=True).message
        assert eventually(lambda: replica.logs("watch forbidden; what was known is kept"), "the log line")

        api.delete(path_of(queue))
        api.patch(role, {"rules": rules})
        eventually(lambda: api.try_create(too_large, dry_run=True).ok, "the next list", timeout=30, interval=0.2)
        assert forbidden() == 0


def test_a_volcano_gang_that_exceeds_the_limit_is_refused(api, release, tenant):
    api.create(objects.volcano_node("ridge"))
    tenant.limit({"vgpu-memory": 5000})
    release.up()
    worker = tenant.pod_with({"vgpu-number": 1, "vgpu-memory": 2000}, "worker")

    with crds.installed(api, crds.VOLCANO_JOB):
        too_large = api.try_create(objects.volcano_job("three", [(worker, 3)], tenant.name, minAvailable=3))
        fitting = api.try_create(objects.volcano_job("two", [(worker, 2)], tenant.name, minAvailable=2))

    assert "exceeded quota" in too_large.message and "6000" in too_large.message
    assert fitting.ok
