"""One control plane and one Helm release serve the folder. Each test has its own namespace, nodes and replicas."""

import itertools
import json
import os
from contextlib import closing

import pytest
from support import objects
from support.chart import Release
from support.control_plane import TOOLS, ControlPlane, MissingToolError, find_tool
from support.team import Team
from support.tenant import Tenant

_namespace_numbers = itertools.count()


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    try:
        for tool in TOOLS:
            find_tool(tool)
    except MissingToolError as missing:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"END-TO-END TESTS NOT RUN: {missing}")
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as started:
        yield started


@pytest.fixture(scope="session")
def api(control_plane):
    return control_plane.api


@pytest.fixture(scope="session")
def shared_release(control_plane):
    release = Release(control_plane)
    with closing(release.balancer):
        yield release


@pytest.fixture
def release(shared_release):
    yield shared_release
    replicas = shared_release.replicas
    try:
        shared_release.stop_replicas()
    finally:
        # pytest shows this only for a test that failed.
        for index, replica in enumerate(replicas):
            print(f"--- replica {index}\n{replica.stderr()[-3000:]}")


@pytest.fixture
def scratch_release(release):
    """For a test that needs a cluster without gpugate, or that damages the installation."""
    release.uninstall()
    yield release
    for replica in release.running():
        replica.stop()
    release.uninstall()


@pytest.fixture
def new_tenant(api):
    tenants = []

    def make(labels=None):
        tenants.append(Tenant(api, f"team-{next(_namespace_numbers)}"))
        api.create_namespace(tenants[-1].name, labels)
        return tenants[-1]

    yield make
    for each in tenants:
        each.clear()


@pytest.fixture
def tenant(api, new_tenant):
    """An empty namespace, in a cluster whose one node, gpu-1, has two T4 cards shared by HAMi."""
    api.create(objects.hami_node("gpu-1"))
    yield new_tenant()
    api.delete("/api/v1/nodes")


@pytest.fixture
def new_team(api, new_tenant):
    teams = []

    def make(members):
        teams.append(Team(api, f"group-{next(_namespace_numbers)}", new_tenant))
        for _ in range(members):
            teams[-1].add_member()
        return teams[-1]

    yield make
    for each in teams:
        each.clear()


@pytest.fixture
def apply(control_plane):
    """Runs `kubectl apply` on one manifest."""
    return lambda manifest, *flags: control_plane.kubectl("apply", "-f", "-", *flags, stdin=json.dumps(manifest))
