import json

import pytest

from pytest_ascend_diag.fracture._wording.writeups import writeups

from .stories import OWN_FAULTS, STORIES, UNTOLD

FORMS = ("opencode-1", "export-2", "claude")


def named(findings):
    return set(filter(None, findings.split(", ")))


def strings_in(value):
    if isinstance(value, str):
        yield value
        if value.startswith('{"'):
            yield from strings_in(json.loads(value))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


@pytest.mark.parametrize("story", STORIES)
def test_every_format_gives_the_same_fractures(story, tmp_path):
    work, expected = STORIES[story]
    # Codex does everything through its shell. The others differ little, so they take turns.
    forms = "codex", FORMS[list(STORIES).index(story) % len(FORMS)]
    found = {form: work.case(tmp_path / form, form).found() for form in forms}
    assert found == dict.fromkeys(forms, named(expected))


@pytest.mark.parametrize("form", ["export-2", "claude", "codex"])
def test_every_finding_has_evidence_and_all_of_it_is_verbatim(form, tmp_path):
    for number, (work, _) in enumerate([*STORIES.values(), *OWN_FAULTS.values()]):
        found = work.case(tmp_path / str(number), form).investigation()
        lines = found.transcript.root.file.read_text("utf-8").splitlines()
        strings = list(strings_in(lines))
        for writeup in writeups(found):
            quotes = [evidence.text for evidence in writeup.evidence]
            assert quotes
            assert [q for q in quotes if not any(q in string for string in strings)] == []


@pytest.mark.parametrize("story", OWN_FAULTS)
def test_an_answer_in_the_docs_makes_it_the_models_fault(story, tmp_path):
    work, expected = OWN_FAULTS[story]
    case = work.case(tmp_path)
    assert (case.found(), case.found("model_fault")) == (set(), named(expected))


def test_a_reference_that_the_model_was_not_told_of_does_not_excuse(tmp_path):
    (fracture,) = UNTOLD.case(tmp_path).verdict()["fractures"]
    assert (fracture["type"], fracture["second_check"]) == ("A5", "reference_only")
