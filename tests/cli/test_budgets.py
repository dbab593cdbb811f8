"""Budgets and models in files. The tables in tests/cases have the verdicts."""

import json
import re
import shlex
from random import Random

import pytest
import yaml
from support import objects
from support.binary import EXAMPLES, ROOT, run
from support.cases import check

PAGE = (ROOT / "docs" / "budgets.md").read_text()
PRODUCT = "nvidia.com/gpu.product"
TEAM = objects.namespace(objects.NAMESPACE, {"team": "research"})


def test_the_page_opens_with_the_example_and_shows_what_it_gives():
    example = (EXAMPLES / "teams" / "cluster" / "budgets.yaml").read_text()
    assert list(yaml.safe_load_all(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])) == list(
        yaml.safe_load_all(example)
    )
    shown = re.findall(r"^\$ gpugate (.*)\n((?s:.*?))(?=\n\$ |```)", PAGE, re.MULTILINE)
    assert len(shown) == 2
    for command, output in shown:
        words = [ROOT / word if word.startswith("examples/") else word for word in shlex.split(command)]
        assert run(*words).stdout == output


def test_a_budget_among_the_new_objects_applies_to_what_follows(tmp_path):
    pods = [objects.pod(name, {"gpu": 1, "gpumem": 600}) for name in ("before", "after")]
    sent = [pods[0], objects.budget("research", {"gpumem": 1000}), pods[1]]
    results = check(tmp_path, sent, [objects.hami_node("t4"), TEAM]).results
    assert [(each["name"], each["allowed"]) for each in results] == [("before", True), ("after", False)]


def test_a_namespace_that_no_file_describes_is_named_and_can_be_selected_by_name(tmp_path):
    by_name = {"matchLabels": {"kubernetes.io/metadata.name": objects.NAMESPACE}}
    cluster = [objects.hami_node("t4"), objects.budget("named", {"gpumem": 1}, namespaceSelector=by_name)]
    outcome = check(tmp_path, [objects.pod("p", {"gpu": 1, "gpumem": 2})], cluster)
    assert "exceeded budget: named" in outcome.results[0]["message"]
    assert f"no Namespace object describes {objects.NAMESPACE}" in outcome.stderr


@pytest.mark.parametrize("build", [objects.quota, objects.budget])
@pytest.mark.parametrize(
    ("key", "warning"),
    [
        ("gpugate.io/devices.t4", None),
        ("gpugate.io/devices.cheap", None),
        ("gpugate.io/devices.h100", "names a model that no card has; the models are NVIDIA-Tesla T4"),
        ("gpugate.io/devices.dear", "names a model that no card has"),
        ("gpugate.io/device.t4", "did you mean gpugate.io/devices.t4?"),
        ("limits.gpugate.io/cores.t4", "gpugate.io/cores.t4?"),
        ("gpugate.io/devices.-", "limits no GPU"),
        ("gpugate.io/t4", "gpugate.io/devices.MODEL"),
        ("limits.nvidia.com/gpu.t4", "limits no GPU"),
    ],
)
def test_a_key_for_a_model_is_checked_when_it_is_applied(build, key, warning, tmp_path):
    config = {"models": {"cheap": ["t4", "l4"], "dear": ["h100"]}}
    results = check(tmp_path, [build("limits", {key: 1})], [objects.hami_node("t4")], config).results
    warnings = [text for each in results for text in each["warnings"]]
    assert [warning in text for text in warnings] == ([True] if warning else []), warnings


def test_a_budget_is_advised_as_one_that_only_gpugate_reads(tmp_path):
    hard = {"requests.nvidia.com/gpu": 4, "gpumem": "80Gi", "requests.cpu": 8}
    (result,) = check(tmp_path, [objects.budget("research", hard)]).results
    assert result["warnings"] == [
        "requests.nvidia.com/gpu limits no GPU; did you mean limits.nvidia.com/gpu?",
        "requests.cpu limits no GPU; a budget counts GPUs alone, so put it in a ResourceQuota",
    ]


@pytest.mark.parametrize("models", [{"dear": []}, {"dear": ["-"]}, {"*": ["t4"]}, {"dear": {"a": "b"}}], ids=str)
def test_a_union_must_name_models(models, tmp_path):
    outcome = check(tmp_path, [], config={"models": models})
    assert outcome.code == 2
    assert "models" in outcome.stderr


def test_usage_of_a_large_budget_leaves_out_idle_namespaces(tmp_path):
    names = [f"team-{index:02}" for index in range(12)]
    cluster = [objects.namespace(name, {"team": "research"}) for name in names]
    cluster += [objects.budget("research", {"gpumem": 100})]
    cluster += [objects.stored(objects.pod("p", {"gpu": 1, "gpumem": 40}, namespace=names[3]))]
    flags = ("usage", "--cluster", objects.write_list(tmp_path / "cluster.json", cluster))

    text = run(*flags).stdout
    assert (re.findall(r"team-\d+", text), "Nothing is used in 11 namespaces." in text) == ([names[3]], True)
    assert len(run(*flags, "-o", "json").json()["budgets"][0]["namespaces"]) == 12
    assert run(*flags, "-n", "elsewhere", "-o", "json").json()["budgets"] == []


def random_fleet(random):
    """Each node, and the models of its cards. Some nodes have two, and some HAMi nodes have no label."""
    fleet = []
    for index in range(random.randint(2, 5)):
        cards = random.sample(list(objects.CARDS), random.choice([1, 1, 2]))
        model, mib = objects.CARDS[cards[0]]
        labels = {PRODUCT: model.replace(" ", "-"), "zone": random.choice("ab")}
        if random.random() < 0.3:
            node, cards = objects.labelled_node(f"n{index}", 2, mib, labels), cards[:1]
        else:
            node = objects.hami_node(f"n{index}", cards, labels if random.random() < 0.8 else {"zone": "a"})
        fleet.append((node, [objects.CARDS[card][0] for card in cards]))
    return fleet


def reachable_models(pod, fleet):
    """What the schedulers would let the pod have, worked out without gpugate."""
    spec, notes = pod["spec"], pod["metadata"].get("annotations", {})
    terms = objects.required_terms(pod)
    is_hami = spec.get("schedulerName") == "hami-scheduler"

    def listed(key, model, otherwise):
        return any(item in model for item in notes[key].split(",")) if is_hami and key in notes else otherwise

    def matches(labels, term):
        return all(labels.get(each["key"]) in each["values"] for each in term["matchExpressions"])

    return {
        model
        for node, models in fleet
        if not is_hami or "annotations" in node["metadata"]
        if not terms or any(matches(node["metadata"]["labels"], term) for term in terms)
        for model in models
        if listed("nvidia.com/use-gputype", model, True) and not listed("nvidia.com/nouse-gputype", model, False)
    }


def test_no_admitted_pod_can_land_on_a_model_that_is_shut_and_every_steered_one_has_another(tmp_path):
    steered = 0
    for seed in range(120):
        random = Random(seed)
        fleet = random_fleet(random)
        shut = random.sample(["t4", "a10", "a30", "a100", "a100-80gb", "h100"], 2)
        pods = []
        for index in range(6):
            zones = random.sample("ab", random.randint(0, 2))
            terms = [{"matchExpressions": [{"key": "zone", "operator": "In", "values": [zone]}]} for zone in zones]
            required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
            wish = random.choice([{}, {}, {"nvidia.com/use-gputype": "A10"}, {"nvidia.com/nouse-gputype": "T4"}])
            limits = random.choice([{"gpu": 1}, {"gpu": 1, "gpumem": 100}, {"gpu": 1, "gpumem-percentage": 10}])
            spec = {"affinity": {"nodeAffinity": required}} if terms else {}
            pods.append(objects.pod(f"p{index}", limits, annotations=wish, **spec))
        limit = objects.budget("research", {f"gpugate.io/devices.{model}": 0 for model in shut})

        for result in check(tmp_path, pods, [TEAM, limit, *(node for node, _ in fleet)]).results:
            if not result["allowed"]:
                continue
            models = reachable_models(result["object"], fleet)
            words = [set(re.split(r"\W", model.lower())) for model in models]
            assert not any(set(name.split("-")) <= each for name in shut for each in words), (seed, json.dumps(result))
            if any("steered to" in warning for warning in result["warnings"]):
                steered += 1
                assert models, (seed, json.dumps(result))
    assert steered > 150
