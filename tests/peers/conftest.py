"""One control plane and one gpugate, beside each real scheduler in turn. `./dev test-peers` installs them."""

from collections import Counter
from contextlib import closing

import pytest
from support import objects
from support.chart import Release
from support.control_plane import CONTROLLERS, ControlPlane
from support.peers.trials import AMPLE, OFF_LABEL

_counts = pytest.StashKey[dict[str, Counter]]()


@pytest.fixture
def plane(tmp_path):
    # KAI binds no pod while a ConfigMap that it mounts is missing.
    with ControlPlane(tmp_path, (*CONTROLLERS, "root-ca-cert-publisher")) as started:
        yield started


@pytest.fixture
def replica(plane):
    release = Release(plane)
    plane.api.create_namespace(objects.NAMESPACE)
    plane.api.create(objects.quota("all", AMPLE))
    with closing(release.balancer):
        release.install({"config": {"newNodeSeconds": 0}})
        release.set_on_every_entry(
            "objectSelector", {"matchExpressions": [{"key": OFF_LABEL, "operator": "DoesNotExist"}]}
        )
        started = release.start_replica()
        release.await_admission()
        yield started
        release.stop_replicas()


@pytest.fixture
def counts(request):
    return request.config.stash.setdefault(_counts, {}).setdefault(request.node.name, Counter())


def pytest_terminal_summary(terminalreporter, config):
    for name, counts in config.stash.get(_counts, {}).items():
        terminalreporter.section(name)
        for what, count in sorted(counts.items()):
            terminalreporter.line(f"{count:5}  {what}")
