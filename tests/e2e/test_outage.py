"""What a cluster can still do while gpugate is down, going down or gone."""

import signal

import pytest
from support import chart, objects
from support.api import becomes, eventually, path_of


def test_an_outage_blocks_only_new_gpu_pods_and_changes_to_their_size(api, release, tenant):
    release.up()
    held = tenant.pod()
    held["metadata"]["finalizers"] = ["example.com/hold"]
    api.create(held)

    release.stop_replicas()

    assert "failed calling webhook" in tenant.try_create().message
    assert api.try_create(tenant.pod_with({"cpu": 1})).ok
    assert api.try_create(tenant.pod_with({"gpu": 0})).ok
    assert api.try_create(objects.quota("budget", {"gpumem": 1000}, tenant.name)).ok
    assert api.try_create(objects.workload("Deployment", tenant.pod(), replicas=0)).ok
    pick_cards = {"metadata": {"annotations": {"nvidia.com/use-gputype": "A100"}}}
    assert "failed calling webhook" in api.try_patch(path_of(held), pick_cards).message
    api.patch(path_of(held), {"metadata": {"annotations": {"hami.io/bind-phase": "success"}, "labels": {"a": "b"}}})
    api.delete(path_of(held))
    api.patch(path_of(held), {"metadata": {"finalizers": None}})
    assert api.find(path_of(held)) is None


def test_an_outage_leaves_exempt_namespaces_alone(api, release):
    release.install()

    for namespace in ("kube-system", chart.NAMESPACE):
        assert api.try_create(objects.pod("driver", {"gpu": 1}, namespace=namespace), dry_run=True).ok


@pytest.mark.threads
def test_a_replica_that_gets_sigterm_drops_no_request(release, tenant):
    tenant.limit(15000)
    release.install()
    leaving = release.start_replica("--shutdown-delay=2s")
    staying = release.start_replica()
    release.await_admission()

    with tenant.steady_creates(1, clients=6) as replies:
        eventually(lambda: leaving.metric("gpugate_reviews_total", endpoint="validate") > 10, "traffic to flow")
        leaving.process.send_signal(signal.SIGTERM)
        eventually(lambda: not leaving.ready(), "the replica to go unready")
        assert leaving.process.wait(30) == 0
        sent = len(replies)
        eventually(lambda: len(replies) > sent + 20, "traffic to go on")

    assert [reply for reply in replies if not reply.ok] == []
    tenant.await_convergence([staying])


def test_uninstalling_leaves_nothing_that_blocks_a_pod(api, scratch_release, tenant):
    tenant.limit(100)
    (replica,) = scratch_release.up()
    tenant.create(100)

    # Pods outlive `helm uninstall` by their grace period, and must not bring anything back meanwhile.
    scratch_release.helm_uninstall()
    becomes(lambda: tenant.would_admit(5000), True)
    replica.stop()

    assert [api.find(path) for path in chart.WEBHOOK_CONFIGURATIONS] == [None, None]
    assert tenant.try_create(5000).ok
