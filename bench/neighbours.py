"""What one workload or pod costs itself and others in time, when something unusual stands beside it."""

import contextlib
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import chart, large_cluster, objects
from support.api import eventually, path_of
from support.control_plane import ControlPlane
from support.heavy_pods import heavy_pods
from support.lifelike import encode
from support.objects import Object
from support.other_webhook import other_webhook
from support.server import JSON_HEADERS, Server
from support.tenant import Tenant

from bench.report import Row, progress, require

_PODS = 100


def measure(directory: Path, quick: bool) -> list[Row]:
    return [*_deployment_rows(directory), _delay_row(directory, 200 if quick else 5000)]


def _deploy(tenant: Tenant, app: str, meanwhile: Callable[[], object] = tuple) -> float:
    began = time.monotonic()
    tenant.api.create(objects.workload("Deployment", tenant.pod(100, app), replicas=_PODS))
    meanwhile()
    eventually(lambda: len(tenant.pods()) == _PODS, "the Deployment's pods", timeout=200, interval=0.1)
    return time.monotonic() - began


def _past_a_native_limit(tenant: Tenant) -> float:
    quota = tenant.limit({"gpumem": 200 * _PODS, "pods": 40})

    def raise_it() -> None:
        eventually(lambda: len(tenant.pods()) == 40, "the native limit")
        time.sleep(1)
        tenant.api.patch(path_of(quota), {"spec": {"hard": {"pods": str(_PODS)}}})

    return _deploy(tenant, "web", raise_it)


def _beside_a_slow_webhook(tenant: Tenant) -> float:
    tenant.limit(100 * _PODS)
    return _deploy(tenant, "slow")


def _deployment_rows(directory: Path) -> Iterator[Row]:
    cases = {
        "meets a native `pods: 40`, raised a second later": _past_a_native_limit,
        "fills its quota beside a webhook that takes 1.5 s": _beside_a_slow_webhook,
    }
    numbers = itertools.count()
    with ControlPlane(directory / "real") as plane, other_webhook(plane, "slow", delay=1.5):

        def seconds(case: Callable[[Tenant], float]) -> float:
            tenant = Tenant(plane.api, f"team-{next(numbers)}")
            plane.api.create_namespace(tenant.name)
            return case(tenant)

        plane.api.create(objects.hami_node("gpu-1"))
        without = [seconds(case) for case in cases.values()]
        release = chart.Release(plane)
        with contextlib.closing(release.balancer), contextlib.ExitStack() as stack:
            stack.callback(release.stop_replicas)
            release.up(replicas=3)
            for (title, case), baseline in zip(cases.items(), without, strict=True):
                taken = seconds(case)
                yield Row(
                    f"A Deployment of {_PODS} that {title}",
                    "at most 1.5x the time without gpugate, or 3 s more",
                    f"{taken:.1f} s against {baseline:.1f} s",
                    taken <= max(1.5 * baseline, baseline + 3),
                )


def _longest_wait(server: Server, heavy: Object, light: Object) -> float:
    """The slowest answer to the light pod while the heavy one goes through both phases as a dry run."""
    heavy_body, light_body = encode(objects.review(heavy, dry_run=True)), encode(objects.review(light))
    waits = []
    with contextlib.closing(server.connect()) as link, ThreadPoolExecutor(1) as background:
        link.connect()
        sending = background.submit(lambda: [server.request(path, heavy_body)[0] for path in ("/mutate", "/validate")])
        while not sending.done():
            began = time.monotonic()
            link.request("POST", "/validate", light_body, JSON_HEADERS)
            link.getresponse().read()
            waits.append(time.monotonic() - began)
    require(sending.result() == [200, 200], "a heavy pod was not judged")
    return max(waits, default=0)


def _delay_row(directory: Path, nodes: int) -> Row:
    namespace = large_cluster.namespace_name(0)
    cluster = large_cluster.write_files(directory / "fleet", large_cluster.scaled(nodes).surroundings())
    light = objects.pod("light", {"gpu": 1, "gpumem": 100}, namespace=namespace)
    waits = {}
    # On one thread, every review is in every other's way.
    with Server("--cluster", cluster, "--threads", "1") as server:
        for name, heavy in heavy_pods(namespace, nodes).items():
            waits[name] = statistics.median(_longest_wait(server, heavy, light) for _ in range(3))
            progress(f"  {name}: {waits[name] * 1000:.0f} ms")
    worst = max(waits, key=lambda name: waits[name])
    return Row(
        f"Longest that one of {len(waits)} very large pods delays another review, on {nodes:,} nodes",
        "at most 0.1 s",
        f"{waits[worst]:.3f} s ({worst})",
        waits[worst] <= 0.1,
    )
