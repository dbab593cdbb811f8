"""Checks the stand-in against a real API server, at a size that the real one can reach."""

from pathlib import Path

from support.control_plane import ControlPlane
from support.large_cluster import Cluster
from support.server import Server
from support.stand_in import StandIn

from bench import programs
from bench.process import peak_resident_mib
from bench.real_cluster import OWN_NAMESPACE, create_entries
from bench.report import Row, progress
from bench.usage import quota_usage, require_usage_of


def measure(directory: Path, quick: bool) -> list[Row]:
    cluster = Cluster(25, 500, 200, 5) if quick else Cluster(nodes=500, pods=10_000, gpu_pods=4000, quotas=100)
    flags = programs.issue_certificate(directory).flags
    with (
        StandIn(directory / "stand-in", cluster.entries()) as stand_in,
        Server("--kubeconfig", stand_in.kubeconfig, *flags) as server,
    ):
        require_usage_of(cluster, server)
        usage, peak = quota_usage(server), peak_resident_mib(server.process.pid)
    with ControlPlane(directory / "real", controllers=()) as real:
        progress(f"  creating {cluster.nodes:,} nodes and {cluster.pods:,} pods")
        real.api.create_namespace(OWN_NAMESPACE)
        create_entries(real.api, cluster.entries())
        with Server("--kubeconfig", real.kubeconfig, *flags) as server:
            real_usage, real_peak = quota_usage(server), peak_resident_mib(server.process.pid)
    equal = sum(real_usage.get(key) == used for key, used in usage.items())
    return [
        Row(
            f"The stand-in against a real API server, {cluster.nodes:,} nodes and {cluster.pods:,} pods",
            "the same usage; peak memory within 20%",
            f"{equal} of {len(usage)} usage figures equal; {peak:.1f} MiB against {real_peak:.1f} MiB",
            usage == real_usage and abs(peak - real_peak) <= 0.2 * real_peak,
        )
    ]
