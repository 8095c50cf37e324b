import json

import pytest

from .stories import OWN_FAULTS, STORIES, UNTOLD
from .work import names_of

FORMS = ("codex", "export-2", "claude")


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


def found_with_verbatim_evidence(work, folder, form):
    """By status."""
    found = work.case(folder / form, form).investigation()
    if form != "opencode-1":
        strings = list(strings_in(found.transcript.root.file.read_text("utf-8").splitlines()))
        for writeup in found.writeups:
            quotes = [evidence.text for evidence in writeup.evidence]
            assert quotes
            assert [q for q in quotes if not any(q in string for string in strings)] == []
    return {status: names_of(found, status) for status in ("fracture", "model_fault")}


@pytest.mark.parametrize("story", STORIES)
def test_every_format_gives_the_same_fractures(story, tmp_path):
    work, expected = STORIES[story]
    # A database holds the same messages as an export, so every third story is enough for it.
    forms = FORMS if list(STORIES).index(story) % 3 else (*FORMS, "opencode-1")
    found = {form: found_with_verbatim_evidence(work, tmp_path, form)["fracture"] for form in forms}
    assert found == dict.fromkeys(forms, named(expected))


@pytest.mark.parametrize("story", OWN_FAULTS)
def test_an_answer_in_the_docs_makes_it_the_models_fault(story, tmp_path):
    work, expected = OWN_FAULTS[story]
    found = {form: found_with_verbatim_evidence(work, tmp_path, form) for form in FORMS}
    assert found == {key: {"fracture": set(), "model_fault": named(expected)} for key in FORMS}


def test_a_reference_that_the_model_was_not_told_of_does_not_excuse(tmp_path):
    (fracture,) = UNTOLD.case(tmp_path).verdict()["fractures"]
    assert (fracture["type"], fracture["second_check"]) == ("A5", "reference_only")
