"""Pods created on a real API server: through gpugate, and through webhooks that decide nothing."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from support import large_cluster, objects
from support.control_plane import ControlPlane
from support.large_cluster import Cluster

from bench.real_cluster import create_entries
from bench.report import Row, progress, require
from bench.rig import CLIENTS, REPLICAS, Burst, Rig, Webhook, new_pod

_BUSY = large_cluster.namespace_name(0)
# gpugate goes first, since the webhook that only patches copies its patch.
_WEBHOOKS = [Webhook(is_gpugate, patches) for patches in (True, False) for is_gpugate in (True, False)]
_TARGETS = {True: 0.9, False: 0.85}


def measure(directory: Path, quick: bool) -> list[Row]:
    held, count, rounds = (200, 100, 1) if quick else (5000, 500, 7)
    bursts: dict[tuple[Webhook, str], list[Burst]] = defaultdict(list)
    lone: dict[Webhook, list[float]] = defaultdict(list)
    with ControlPlane(directory / "real", controllers=()) as plane:
        rig = Rig(plane)
        progress(f"  creating {held:,} pods")
        create_entries(plane.api, Cluster(nodes=100, pods=held, gpu_pods=held, quotas=1).entries())
        rig.register("Mutating", "mutate")
        rig.register("Validating", "validate")
        for number, webhook in itertools.product(range(rounds), _WEBHOOKS):
            empty = f"empty-{number}-{_WEBHOOKS.index(webhook)}"
            plane.api.create_namespace(empty)
            plane.api.create(objects.quota("gpus", large_cluster.ROOMY_LIMITS, empty))
            with rig.replicas(webhook) as servers:
                # Whichever goes first meets fresh replicas, so they take turns.
                cases = [("empty", empty), ("busy", _BUSY)] if webhook.patches else [("empty", empty)]
                for name, namespace in reversed(cases) if number % 2 else cases:
                    burst = rig.burst([new_pod(namespace, webhook) for _ in range(count)], servers)
                    progress(f"  round {number + 1} of {rounds}, {webhook}, {name}: {burst.rate:.0f}/s")
                    bursts[webhook, name].append(burst)
                lone[webhook] += [rig.lone_create_ms(new_pod(empty, webhook)) for _ in range(count // 10)]

    def rate_rows(patches: bool, name: str, where: str) -> list[Row]:
        return _rate_rows(where, patches, *(bursts[Webhook(ours, patches), name] for ours in (True, False)))

    return [
        *rate_rows(True, "empty", "in an empty limited namespace"),
        *rate_rows(True, "busy", f"in one that holds {held:,} GPU pods"),
        *rate_rows(False, "empty", "with `annotate: false` and pods that need no edit"),
        *(_latency_row(patches, *(lone[Webhook(ours, patches)] for ours in (True, False))) for patches in _TARGETS),
        _ledger_row(held, *(bursts[_WEBHOOKS[0], name] for name in ("busy", "empty"))),
    ]


def _other(patches: bool) -> str:
    return "a webhook that only sends the same patch" if patches else "a webhook that allows everything"


def _rate_rows(where: str, patches: bool, ours: Sequence[Burst], theirs: Sequence[Burst]) -> list[Row]:
    require(not any(burst.errors for burst in theirs), "creates failed although all was allowed")
    rate, baseline = (statistics.median(burst.rate for burst in bursts) for bursts in (ours, theirs))
    # Each round's two bursts are close in time, and the machine's speed drifts.
    ratios = [one.rate / other.rate for one, other in zip(ours, theirs, strict=True)]
    ratio, errors = statistics.median(ratios), sum(len(burst.errors) for burst in ours)
    with_us, without = (statistics.median(burst.api_server_ms_each for burst in bursts) for bursts in (ours, theirs))
    own = statistics.median(burst.gpugate_ms_each for burst in ours)
    return [
        Row(
            f"Creates by {CLIENTS} clients through {REPLICAS} replicas, {where}",
            f"at least {_TARGETS[patches]}x {_other(patches)}; no error",
            f"{ratio:.2f}x (rounds: {min(ratios):.2f} to {max(ratios):.2f}); "
            f"{rate:.0f}/s against {baseline:.0f}/s; {errors} errors",
            ratio >= _TARGETS[patches] and errors == 0,
        ),
        Row(
            "CPU for each of those",
            "",
            f"API server {with_us:.2f} ms against {without:.2f}; the replicas {own:.2f} ms",
            None,
        ),
    ]


def _latency_row(patches: bool, ours: Sequence[float], theirs: Sequence[float]) -> Row:
    (median, p99), (base_median, base_p99) = (
        statistics.quantiles(each, n=100, method="inclusive")[49::49] for each in (ours, theirs)
    )
    return Row(
        f"Time added to a lone create, beside {_other(patches)}",
        "",
        f"median {median - base_median:+.1f} ms on {base_median:.1f}; p99 {p99 - base_p99:+.1f} ms on {base_p99:.1f}",
        None,
    )


def _ledger_row(held: int, busy: Sequence[Burst], empty: Sequence[Burst]) -> Row:
    written, baseline = (statistics.median(burst.ledger_bytes_each for burst in bursts) for bursts in (busy, empty))
    figures = [burst.ledger_bytes_each for burst in empty]
    return Row(
        f"Ledger bytes written for each create, beside {held:,} GPU pods",
        "no more than in an empty namespace",
        f"{written:,.0f} against {baseline:,.0f} (rounds: {min(figures):,.0f} to {max(figures):,.0f}), "
        f"{written / baseline:.2f}x",
        written <= baseline,
    )
