"""What budgets cost: in CPU for each review, and in the rate of creates on a real API server."""

import contextlib
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from support import large_cluster, objects
from support.api import Api, eventually
from support.control_plane import ControlPlane
from support.large_cluster import ROOMY_LIMITS, Cluster, write_files
from support.objects import Amounts, Object
from support.server import Server

from bench import programs
from bench.process import on_server_core
from bench.real_cluster import create_entries
from bench.report import Row, progress, require
from bench.reviews import Case, Target, interleaved_rounds, targets_of
from bench.rig import CLIENTS, Rig, Webhook, new_pod

_GPUGATE = Webhook(is_gpugate=True, patches=True)
_NAMESPACES_EACH = 10
_SENDING_NAMESPACES = 20
_BUDGET_KEYS: dict[str, Amounts] = {
    "memory and cores": ROOMY_LIMITS,
    "memory and a model": {"gpugate.io/memory": "500Ti", "gpugate.io/devices.h100": 1_000_000},
}
_QUOTAS, _BUDGET, _BOTH = "plain quotas", "one budget", "one budget and a quota each"


def measure(directory: Path, quick: bool) -> list[Row]:
    return [*_review_rows(directory, quick), *_create_rows(directory, quick)]


def _budget_over(name: str, namespaces: list[str], hard: Amounts) -> Object:
    by_name = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": namespaces}
    return objects.budget(name, hard, namespaceSelector={"matchExpressions": [by_name]})


def _review_rows(directory: Path, quick: bool) -> Iterator[Row]:
    nodes = 200 if quick else 5000
    cluster = Cluster(nodes, pods=8 * nodes, gpu_pods=8 * nodes, quotas=nodes // 5)
    names = [large_cluster.namespace_name(index) for index in range(cluster.quotas)]
    teams = [names[first : first + _NAMESPACES_EACH] for first in range(0, len(names), _NAMESPACES_EACH)]
    common = ["--threads", "1", *programs.issue_certificate(directory).flags]
    common += ["--cluster", str(write_files(directory / "cluster", cluster.entries()))]
    targets: dict[Case, Target] = {}
    with contextlib.ExitStack() as stack:
        for title, hard in {"none": {}, **_BUDGET_KEYS}.items():
            budgets = [_budget_over(f"group-{index}", team, hard) for index, team in enumerate(teams) if hard]
            listed = objects.write_list(directory / "budgets.json", budgets)
            server = stack.enter_context(Server(*common, "--cluster", listed, launcher=on_server_core()))
            if hard:
                memory = next(iter(budgets[0]["spec"]["hard"]))
                counted = server.metric("gpugate_budget_used", key=memory)
                require(counted == sum(cluster.memory_used().values()), f"the budgets count {counted} MiB")
            targets |= {case: each for case, each in targets_of(title, server).items() if case.request == "percentage"}
        rounds = interleaved_rounds(targets, 1 if quick else 11)
    for case, figures in rounds.items():
        if case.server == "none":
            continue
        without = rounds[case._replace(server="none")]
        ratio = statistics.median(one / other for one, other in zip(figures, without, strict=True))
        yield Row(
            f"CPU for each `{case.endpoint}`, {len(teams)} budgets on {case.server} over {len(names):,} namespaces",
            "at most 1.2x that with none",
            f"{ratio:.2f}x; {statistics.median(figures):.1f} µs against {statistics.median(without):.1f}",
            ratio <= 1.2,
        )


def _limited_namespaces(api: Api, stem: str, limits: str) -> list[str]:
    names = [f"{stem}-{index}" for index in range(_SENDING_NAMESPACES)]
    for name in names:
        api.create_namespace(name)
        if limits != _BUDGET:
            api.create(objects.quota("gpus", ROOMY_LIMITS, name))
    if limits != _QUOTAS:
        eventually(lambda: api.try_create(_budget_over(stem, names, ROOMY_LIMITS)).ok, "the budget's type")
    return names


def _create_rows(directory: Path, quick: bool) -> Iterator[Row]:
    count, rounds = (100, 1) if quick else (500, 7)
    rates: dict[str, list[float]] = defaultdict(list)
    errors: dict[str, int] = defaultdict(int)
    with ControlPlane(directory / "real", controllers=()) as plane:
        rig = Rig(plane)
        create_entries(plane.api, Cluster(nodes=100, pods=0, gpu_pods=0, quotas=1).entries())
        rig.register("Mutating", "mutate")
        rig.register("Validating", "validate")
        kinds = [_QUOTAS, _BUDGET, _BOTH]
        senders = {each: _limited_namespaces(plane.api, f"kind-{index}", each) for index, each in enumerate(kinds)}
        with rig.replicas(_GPUGATE) as servers:
            # The first round makes the ledgers, and does not count. Each kind takes its turn at going first.
            for number in range(rounds + 1):
                for limits in kinds[number % 3 :] + kinds[: number % 3]:
                    pods = [new_pod(senders[limits][index % _SENDING_NAMESPACES], _GPUGATE) for index in range(count)]
                    burst = rig.burst(pods, servers)
                    progress(f"  round {number} of {rounds}, {limits}: {burst.rate:.0f}/s")
                    rates[limits] += [burst.rate] if number else []
                    errors[limits] += len(burst.errors)
    for limits in (_BUDGET, _BOTH):
        ratios = [one / other for one, other in zip(rates[limits], rates[_QUOTAS], strict=True)]
        ratio, failed = statistics.median(ratios), errors[limits] + errors[_QUOTAS]
        yield Row(
            f"Creates by {CLIENTS} clients from {_SENDING_NAMESPACES} namespaces under {limits}",
            "at least 0.8x the rate under plain quotas; no error",
            f"{ratio:.2f}x (rounds: {min(ratios):.2f} to {max(ratios):.2f}); {statistics.median(rates[limits]):.0f}/s "
            f"against {statistics.median(rates[_QUOTAS]):.0f}/s; {failed} errors",
            ratio >= 0.8 and failed == 0,
        )
