"""Runs the tables of tests/cases through `gpugate check`."""

import copy

import pytest
import yaml
from support.cases import TABLES, load_cases, quantity, read_case
from support.objects import amounts, containers_of, required_terms, resource_name

CHARGE = "gpugate.io/charge"


def pod_parts(pod):
    """What a patch may change, without the requests that `check` copies from limits."""
    spec = copy.deepcopy(pod["spec"])
    for container in containers_of({"spec": spec}):
        container.get("resources", {}).pop("requests", None)
    return pod["metadata"].get("annotations"), {"schedulerName": "default-scheduler", **spec}


def assert_verdict(step, result):
    expected = step.expected
    assert result["reason"] == expected.get("refused"), result["message"] or result["warnings"]
    assert result["allowed"] == step.allowed
    for text in expected.get("says", []):
        assert text in result["message"]
    for text in expected.get("omits", []):
        assert text not in result["message"]
    if "charge" in expected:
        charge = result["charge"]
        assert (charge and [charge["devices"], charge["memoryMiB"], charge["cores"]]) == expected["charge"]


def assert_warnings(expected, warnings):
    assert not any("\n" in warning for warning in warnings), "the API server drops a warning with a newline"
    assert [text for text in expected if not any(text in warning for warning in warnings)] == [], warnings
    assert [warning for warning in warnings if not any(text in warning for text in expected)] == []


def assert_placement(expected, placement):
    if isinstance(expected, list):
        assert placement and [placement["node"], *sorted(placement["cards"])] == expected
    else:
        assert (placement and placement["node"]) == expected


def assert_limits(expected, pod):
    containers = containers_of(pod)
    pairs = zip(expected, containers, strict=True) if isinstance(expected, list) else [(expected, containers[0])]
    for wanted, container in pairs:
        limits = container["resources"].get("limits", {})
        for short, value in wanted.items():
            if value is None:
                assert resource_name(short) not in limits
            else:
                assert quantity(limits[resource_name(short)]) == quantity(value), limits


def assert_steering(expected, sent, pod):
    added = [{"key": key, "operator": "In", "values": values} for key, values in expected.items()]
    terms = required_terms(sent)
    if added:
        terms = [
            term | {"matchExpressions": term.get("matchExpressions", []) + added} if term else term for term in terms
        ]
    assert required_terms(pod) == (terms or ([{"matchExpressions": added}] if added else []))


def assert_patched_pod(step, result):
    expected, pod = step.expected, result["object"]
    annotations = pod["metadata"].get("annotations", {})
    assert_limits(expected.get("limits", {}), pod)
    assert_steering(expected.get("steered", {}), step.subject, pod)
    assert pod["spec"].keys() >= step.subject["spec"].keys()
    for container in containers_of(pod):
        limits, requests = (
            {name: quantity(value) for name, value in amounts(container["resources"].get(block)).items() if "/" in name}
            for block in ("limits", "requests")
        )
        assert limits == requests
    if "scheduler" in expected:
        assert pod["spec"].get("schedulerName", "default-scheduler") == expected["scheduler"]
    for key, value in expected.get("annotated", {}).items():
        assert annotations.get(key) == value
    for key, value in expected.get("fields", {}).items():
        assert pod["spec"].get(key) == value
    for name, value in expected.get("env", {}).items():
        found = [entry.get("value", "") for entry in containers_of(pod)[0].get("env", []) if entry["name"] == name]
        assert found == ([value] if isinstance(value, str) else value or [])
    if expected.get("untouched"):
        assert pod_parts(pod) == pod_parts(step.subject)
    elif expected.get("charge"):
        assert f"{expected['charge'][1] or 'memory unknown'}" in annotations[CHARGE]
    if expected.get("alone"):
        sent, spec = pod_parts(step.subject)
        assert pod_parts(pod) == ({**(sent or {}), CHARGE: annotations[CHARGE]}, spec)


@pytest.mark.parametrize("case", load_cases(), ids=lambda case: case.id)
def test_case(case, tmp_path):
    outcome = case.check(tmp_path)
    for index, (step, result) in enumerate(zip(case.steps, outcome.results, strict=True)):
        print(f"step {index}: {step.expected}")
        assert_verdict(step, result)
        assert_warnings(step.expected.get("warns", []), result["warnings"])
        if "placed" in step.expected:
            assert_placement(step.expected["placed"], result["placement"])
        if step.subject["kind"] != "Pod":
            assert result["object"] == step.subject
        elif step.allowed:
            assert_patched_pod(step, result)
    assert outcome.code == (0 if all(step.allowed for step in case.steps) else 1)

    admitted = [result for result in outcome.results if result["allowed"]]
    if admitted:
        again = case.check(tmp_path, [result["object"] for result in admitted]).results
        for first, second in zip(admitted, again, strict=True):
            assert (second["allowed"], second["object"], second["charge"]) == (True, first["object"], first["charge"])


@pytest.mark.parametrize("path", sorted(TABLES.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_case_is_hidden_by_another_of_its_name(path):
    (cases,) = (value for key, value in yaml.compose(path.read_text()).value if key.value == "cases")
    names = [key.value for key, _ in cases.value]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    "step",
    [
        {"pod": {"gpu": 1}, "chrage": [1, 1, 1]},
        {"workload": "Job", "of": {"pod": {"gpu": 1}}, "refuse": "NeverFits"},
        {"workload": "Job", "of": {"pod": {"gpu": 1}, "refused": "NeverFits"}},
        {"pod": {}, "containers": [{"name": "c", "limit": {"gpu": 1}}]},
        {"pod": {"gpu": 1}, "warns": True},
        {"pod": {"gpu": 1}, "refused": "NeverFits", "says": "never"},
        {"pod": {"gpu": 1}, "refused": "NeverFits", "scheduler": "volcano"},
    ],
    ids=str,
)
def test_a_step_that_would_assert_nothing_is_an_error(step):
    with pytest.raises(ValueError, match=r"unknown keys|must be a list"):
        read_case("table", "case", {"steps": [step]})
