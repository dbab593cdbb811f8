"""Memory and start-up time as the cluster grows, and what a relist and node heartbeats cost, on the stand-in."""

import statistics
import time
from pathlib import Path
from typing import NamedTuple

from support import large_cluster, objects
from support.large_cluster import Cluster
from support.lifelike import encode
from support.server import Server, wait_for
from support.stand_in import StandIn, Store

from bench import programs, review
from bench.process import cpu_seconds, peak_resident_mib
from bench.report import Row, progress
from bench.usage import require_usage_of

_LISTED_KINDS = ("Namespace", "Node", "Pod", "ResourceQuota")


class _Start(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(directory: Path, quick: bool) -> list[Row]:
    nodes = 200 if quick else 5000
    small, tenth, large = (large_cluster.scaled(count) for count in (5, nodes // 10, nodes))
    flags = programs.issue_certificate(directory).flags
    with (
        StandIn(directory / "small", small.entries()) as small_api,
        StandIn(directory / "tenth", tenth.entries()) as tenth_api,
        StandIn(directory / "large", large.entries()) as large_api,
    ):
        progress("  starting")
        pairs = ((tenth, tenth_api), (large, large_api))
        rounds = [[_start(cluster, api, flags) for cluster, api in pairs] for _ in range(1 if quick else 3)]
        tenth_starts, large_starts = zip(*rounds, strict=True)
        progress("  relisting")
        with Server("--kubeconfig", small_api.kubeconfig, *flags) as server:
            small_peak = _peak_through_relist(small, small_api.store, server)
        with Server("--kubeconfig", large_api.kubeconfig, *flags) as server:
            relist_peak = _peak_through_relist(large, large_api.store, server)
            heartbeats = _heartbeat_row(large, large_api.store, server)
    first_peak = max(start.peak_mib for start in large_starts)
    size = f"{large.nodes:,} nodes and {large.pods:,} pods"
    return [
        _memory_row(f"first list of {size}", first_peak, 128),
        _memory_row(f"relist of {size}", relist_peak, 128),
        _memory_row(f"first list and relist of {small.nodes} nodes and {small.pods} pods", small_peak, 20),
        *_growth_rows(f"from {tenth.nodes:,} to {large.nodes:,} nodes", _median(tenth_starts), _median(large_starts)),
        heartbeats,
    ]


def _start(cluster: Cluster, api: StandIn, flags: list[str]) -> _Start:
    began = time.monotonic()
    with Server("--kubeconfig", api.kubeconfig, *flags) as server:
        seconds, cpu = time.monotonic() - began, cpu_seconds(server.process.pid)
        require_usage_of(cluster, server)
        return _Start(seconds, cpu, peak_resident_mib(server.process.pid))


def _median(starts: tuple[_Start, ...]) -> _Start:
    return _Start(*(statistics.median(column) for column in zip(*starts, strict=True)))


def _peak_through_relist(cluster: Cluster, store: Store, server: Server) -> float:
    """Ends all watches with 410 at once, as a restarted API server does. A new watch shows that its list is done."""
    store.compact()
    wait_for(lambda: store.watched_since_compaction.issuperset(_LISTED_KINDS), "the relist", 120)
    require_usage_of(cluster, server)
    return peak_resident_mib(server.process.pid)


def _heartbeat_row(cluster: Cluster, store: Store, server: Server) -> Row:
    """One new node follows the heartbeats. Once it is known they have all been read, and it must count as a change."""
    before = server.metric("gpugate_inventory_changes_total")
    for index in range(cluster.nodes + 1):
        node = large_cluster.node(index, heartbeat="2026-03-02T09:20:00Z")
        store.put("Node", "", large_cluster.node_name(index), encode(node))
    newcomer = large_cluster.node_name(cluster.nodes)
    selector = {"kubernetes.io/hostname": newcomer}
    probe = objects.pod("probe", review.MIB, namespace=large_cluster.namespace_name(0), nodeSelector=selector)

    def is_forecast() -> bool:
        return any(line.startswith("forecast: ") for line in server.admit(probe, dry_run=True).get("warnings", []))

    wait_for(is_forecast, f"a forecast on {newcomer}", 60)
    changes = server.metric("gpugate_inventory_changes_total") - before
    figure = f"Inventory changes after {cluster.nodes:,} node heartbeats and one new node"
    return Row(figure, "1, for the new node", f"{changes:.0f}", changes == 1)


def _memory_row(when: str, peak: float, limit: int) -> Row:
    return Row(f"Peak resident memory, {when}", f"under {limit} MiB", f"{peak:.1f} MiB", peak < limit)


def _growth_rows(span: str, tenth: _Start, whole: _Start) -> list[Row]:
    time_ratio, memory_ratio = whole.seconds / tenth.seconds, whole.peak_mib / tenth.peak_mib
    timing = f"{tenth.seconds:.2f} s to {whole.seconds:.2f} s, {time_ratio:.1f}x"
    timing += f" (gpugate's CPU: {tenth.cpu_seconds:.2f} s to {whole.cpu_seconds:.2f} s)"
    memory = f"{tenth.peak_mib:.1f} MiB to {whole.peak_mib:.1f} MiB, {memory_ratio:.1f}x"
    return [
        Row(f"Time until ready, {span}", "at most 10x", timing, time_ratio <= 10),
        Row(f"Peak memory at start-up, {span}", "at most 10x", memory, memory_ratio <= 10),
    ]
