import pytest
from support import objects
from support.server import Server


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """Flags for an embedded cluster. team-a may use 4000 MiB and `closed` nothing; other namespaces have no limit."""
    items = [
        objects.hami_node("t4"),
        objects.volcano_node("a10"),
        objects.labelled_node("stock"),
        objects.quota("budget", {"gpumem": 4000}),
        objects.quota("ban", {"gpumem": 0}, namespace="closed"),
        objects.quota("batch", {"gpumem": 1000}, namespace="scoped", scopes=["Terminating"]),
    ]
    return "--cluster", objects.write_list(tmp_path_factory.mktemp("cluster") / "cluster.json", items)


@pytest.fixture(scope="module")
def shared(cluster):
    """One server for a module's tests, which must leave its quotas as they found them."""
    with Server(*cluster) as server:
        yield server


@pytest.fixture
def server(serve, cluster):
    return serve(*cluster)
