"""Past its stated bounds a pod loses its forecast, and is priced on more nodes, but never on fewer."""

import pytest
from support import binary, objects

BIG, SMALL = 8192, 1536  # a tenth of an A100, and of a T4


@pytest.fixture
def judge(tmp_path):
    def of(nodes=1, annotations=None, **spec):
        fleet = [
            objects.hami_node("big", ["A100"]),
            *(objects.hami_node(f"small-{i}", ["T4"] * 8) for i in range(nodes)),
        ]
        pod = objects.pod("heavy", {"gpu": 1, "gpumem-percentage": 10}, annotations=annotations, **spec)
        files = [
            objects.write_list(tmp_path / f"{name}.json", items) for name, items in (("fleet", fleet), ("pod", [pod]))
        ]
        (result,) = binary.run("check", "--cluster", files[0], "-f", files[1], "-o", "json").results
        assert result["allowed"]
        return result["charge"]["memoryMiB"], result.get("placement") is not None

    return of


def init_containers(count):
    return [objects.container(f"c{i}", {"gpu": 1, "gpumem": 1}) for i in range(count)]


def affinity(kind, key, count):
    terms = [{kind: [{"key": key, "operator": "In", "values": [f"small-{i}"]}]} for i in range(count)]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


@pytest.mark.parametrize(
    ("containers", "nodes", "is_forecast"), [(99, 200, True), (99, 260, False), (10_000, 1, False)]
)
def test_the_forecast_is_bounded(judge, containers, nodes, is_forecast):
    assert judge(nodes, initContainers=init_containers(containers)) == (BIG, is_forecast)


@pytest.mark.parametrize(("terms", "mib"), [(64, SMALL), (65, BIG)])
def test_a_very_long_affinity_is_priced_as_none(judge, terms, mib):
    assert judge(affinity=affinity("matchExpressions", "kubernetes.io/hostname", terms))[0] == mib


def test_terms_that_each_name_a_node_count_as_one(judge):
    assert judge(affinity=affinity("matchFields", "metadata.name", 2000))[0] == SMALL


@pytest.mark.parametrize(("containers", "mib"), [(9, SMALL), (10, BIG)])
def test_very_many_card_ids_for_many_containers_are_priced_as_none(judge, containers, mib):
    ids = {"nvidia.com/use-gpuuuid": ",".join(f"small-{i}-0" for i in range(1000))}
    assert judge(annotations=ids, initContainers=init_containers(containers))[0] == mib


@pytest.mark.parametrize(("kinds", "reason"), [(16, None), (17, "InvalidRequest")])
def test_the_kinds_of_slice_are_bounded(tmp_path, kinds, reason):
    pod = objects.pod("heavy", {f"mig-1g.{size + 1}gb": 1 for size in range(kinds)})
    (result,) = binary.run("check", "-f", objects.write_list(tmp_path / "pod.json", [pod]), "-o", "json").results
    assert result["reason"] == reason
