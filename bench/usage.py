"""Checks that a server has read the cluster it was given: a fast or small one that has not proves nothing."""

from support.large_cluster import MEMORY_KEY, Cluster
from support.server import Server

from bench.report import require


def quota_usage(server: Server) -> dict[tuple[str, str], float]:
    """By namespace and quota key."""
    samples = server.samples()
    return {(has["namespace"], has["key"]): value for name, has, value in samples if name == "gpugate_quota_used"}


def require_usage_of(cluster: Cluster, server: Server) -> None:
    found = quota_usage(server)
    for namespace, wanted in cluster.memory_used().items():
        used = found.get((namespace, MEMORY_KEY))
        require(used == wanted, f"gpugate counts {used} MiB in {namespace}, where the pods hold {wanted} MiB")
