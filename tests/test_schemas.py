import json
import re
import subprocess
import sys

import pytest
import yaml
from jsonschema import Draft202012Validator

from pytest_ascend_diag._model.translation import translate
from tools import write_reference

from .bundled import FIXTURES, ROOT
from .cases import registry

CASES = sorted(file.parent for file in FIXTURES.glob("*/*/case.yaml"))


def errors(name, content):
    schema = json.loads((ROOT / f"schemas/{name}.schema.json").read_text("utf-8"))
    return [error.json_path for error in Draft202012Validator(schema).iter_errors(content)]


def named_fields(schema, path=""):
    """Releases of pydantic word a schema differently, but agree on this."""
    if isinstance(schema, dict):
        yield from (f"{path}: {name}" for name in schema.get("properties", ()))
        for key, part in schema.items():
            for name, inner in part.items() if key == "$defs" else [("", part)]:
                yield from named_fields(inner, name or path)
    elif isinstance(schema, list):
        for part in schema:
            yield from named_fields(part, path)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    for skill in (*registry().skills, "nonsense"):
        (out / f"empty/{skill}").mkdir(parents=True)
        (out / f"empty/{skill}/case.yaml").write_text(f"skill: {skill}")
    command = [sys.executable, "-m", "pytest", f"--case={FIXTURES}", "--case=empty", "--diag-out=."]
    subprocess.run(command, cwd=out, capture_output=True)
    return {file.parent.name: json.loads(file.read_bytes()) for file in out.glob("*/result.json")}


@pytest.mark.parametrize("name", ["case", "expected", "result"])
def test_the_published_schema_is_current(name):
    path = ROOT / f"schemas/{name}.schema.json"
    published, current = json.loads(path.read_bytes()), json.loads(write_reference.files()[path])
    Draft202012Validator.check_schema(published)
    assert set(named_fields(published)) == set(named_fields(current)), "run: make generated"


@pytest.mark.parametrize("name", ["case", "expected"])
def test_the_bundled_cases_are_valid(name):
    contents = {c.name: yaml.safe_load((c / f"{name}.yaml").read_bytes()) for c in CASES}
    assert [case for case, content in contents.items() if errors(name, content)] == []


def test_every_result_is_valid_and_has_no_field_that_the_schema_lacks(results):
    assert len(results) == len(CASES) + len(registry().skills) + 1
    assert {case: found for case, r in results.items() if (found := errors("result", r))} == {}
    for result in filter(lambda result: result["skill"], results.values()):
        described = registry().skills[result["skill"]].verdict_schema()["properties"]
        assert result["verdict"].keys() == described.keys()


@pytest.mark.parametrize("skill", registry().skills.values(), ids=lambda skill: skill.name)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_keys_that_new_suggests_are_valid(skill, language):
    comments = translate(skill.case_comments.template, language)
    lines = re.findall(r"^# ( *[a-z_]+:.*)", comments, re.M)
    content = {"skill": skill.name, **yaml.safe_load("\n".join(lines))}
    skill.settings.model_validate(content)
    assert errors("case", content) == []


@pytest.mark.parametrize(
    "text",
    [
        "{skill: precision, golden: /runs/gpu, tolerance: 1%, ranks: 0-3, symptom: }",
        "{skill: precision, experiments: {declined: [a, b]}, launch: {env: {A: true}}}",
        "{skill: triage, logs: a.log, versions: {cann: 8}}",
        "{skill: perf, budget: 5%, label: 7}",
        "{skill: fracture, framework: {name: pypto, helpers: [x]}, confirm: [C5, A2 a.b: why]}",
    ],
)
def test_shorthands_are_valid(text):
    assert errors("case", yaml.safe_load(text)) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("case", "{}"),
        ("case", "{skill: precison}"),
        ("case", "{skill: precision, goldn: x}"),
        ("case", "{skill: precision, launch: {execution: sometime}}"),
        ("case", "{skill: perf, symptom: slow}"),
        ("expected", "{verdict: {}, schema: ascend_diag.expected.v2}"),
    ],
)
def test_mistakes_are_not(name, text):
    assert errors(name, yaml.safe_load(text))


def test_a_verdict_is_held_to_its_own_skill(results):
    result = results["nan_on_one_rank"]
    assert errors("result", result | {"verdict": result["verdict"] | {"route": "E99"}})
    assert errors("result", result | {"skill": "perf"})
