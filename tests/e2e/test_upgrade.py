"""From the released chart and binary to these, and back, while pods are being created."""

import subprocess

import pytest
from support import chart
from support.api import eventually
from support.binary import ROOT

RELEASED = "29f20d89e4d5abf6d23dc5bb9a633b01204c8ba5"
ROOM = 25


@pytest.fixture
def released():
    if subprocess.run(["git", "-C", ROOT, "cat-file", "-e", RELEASED], check=False).returncode != 0:
        pytest.skip(f"THE UPGRADE WAS NOT TESTED: this clone lacks the commit {RELEASED}")
    folder = ROOT / "build" / f"released-{RELEASED[:7]}"
    subprocess.run([ROOT / "scripts" / "build-released.sh", RELEASED, folder], check=True, timeout=1200)
    return folder


def test_upgrade_and_roll_back(api, scratch_release, tenant, released):
    release, old_binary = scratch_release, released / "build" / "gpugate"
    tenant.limit(ROOM * 100)
    release.install(chart=released / "charts" / chart.NAME)
    for _ in range(2):
        release.start_replica("--shutdown-delay=1s", binary=old_binary)
    release.await_admission()
    certificates = release.secret(), release.ca_bundles()

    def churn():
        """Once the quota is full, frees some of it, so that the replicas of the moment compete for that."""
        for _ in range(2):
            pods = eventually(lambda: len(pods := tenant.pods()) >= ROOM and pods, "a full quota")
            assert len(pods) == ROOM
            assert api.get(tenant.ledger_path)["data"]["version"] == "1"
            for pod in pods[:8]:
                api.delete(f"{tenant.pods_path}/{pod['metadata']['name']}")

    def replace_replicas(binary):
        for old in release.running():
            release.start_replica("--shutdown-delay=1s", binary=binary)
            eventually(lambda: len(release.balancer.ready) == 3, "the new replica to be in the Service")
            churn()
            old.stop()
            churn()

    with tenant.steady_creates(100, clients=4) as replies:
        release.upgrade()
        replace_replicas(None)
        assert (release.secret(), release.ca_bundles()) == certificates
        release.roll_back()
        replace_replicas(old_binary)

    assert [reply for reply in replies if not reply.ok and "exceeded quota" not in reply.message] == []
    assert sum(reply.ok for reply in replies) > 100
    assert len(tenant.pods()) <= ROOM
    assert (release.secret(), release.ca_bundles()) == certificates
