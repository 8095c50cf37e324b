"""The bundled knowledge, what teams add to it, and its lint."""

import json
from pathlib import Path

import pytest

from pytest_ascend_diag._cli import main
from pytest_ascend_diag._files.validation import read_mapping, validated
from pytest_ascend_diag.triage._knowledge.base import healthy_logs, load_knowledge
from pytest_ascend_diag.triage._knowledge.bundled import bundled_files
from pytest_ascend_diag.triage._knowledge.lint import lint, try_sample
from pytest_ascend_diag.triage._knowledge.schema import FORMAT, KnowledgeFile, Sample, Words
from pytest_ascend_diag.triage._readers.metrics import NAMES

from .jobs import OOM, UNKNOWN, entry

BUNDLED = load_knowledge()
SOUND = {"sources": "ticket 7", "sample": UNKNOWN}


@pytest.mark.parametrize("name", healthy_logs())
def test_no_entry_fires_on_a_healthy_log(job, name):
    log = healthy_logs()[name]
    assert job.log(log).verdict()["status"] == "healthy"
    # Not even when the lookup is made to run.
    assert (
        try_sample(Sample(log=log, symptom="It crashed, and the accuracy is poor."), BUNDLED) == []
    )


def test_the_bundled_knowledge_passes_its_lint():
    """Among other things, each entry is the hit on its own sample."""
    count, faults = lint([])
    assert [str(fault) for fault in faults] == []
    assert count >= 111


@pytest.mark.parametrize("path", BUNDLED.files, ids=lambda path: path.name)
def test_a_bundled_file_names_its_format_and_passes_the_checks_that_loading_skips(path):
    content = read_mapping(path)
    assert content["schema"] == FORMAT
    assert validated(KnowledgeFile, content, path) == BUNDLED.files[path]


def test_all_bundled_prose_is_in_both_languages():
    def prose(value):
        if isinstance(value, Words):
            yield value
        elif isinstance(value, tuple) or hasattr(type(value), "model_fields"):
            for item in value:
                yield from prose(item)

    found = list(prose(tuple(BUNDLED.files.values())))
    assert len(found) > 2 * len(BUNDLED.entries)
    assert [words.en for words in found if not words.zh and words.en[0] != "`"] == []


def test_a_signature_s_groups_fill_the_text(job):
    hit = job.fails("ModuleNotFoundError: No module named 'einops'").verdict()["hit"]
    assert "package einops is missing" in hit["root_cause"]


def test_a_quoted_message_loses_its_secrets(job):
    hit = job.fails("E10001: Value [--api-key hunter2] is invalid.").verdict()["hit"]
    assert "--api-key ***" in hit["root_cause"]
    assert "hunter2" not in hit["root_cause"]


def test_a_team_adds_and_replaces_entries(job):
    job.knows(entry("ours"), entry("out-of-device-memory", primary=["NPU out of"], fix="Call us."))
    assert job.fails(UNKNOWN).hit() == "ours"
    assert job.fails(OOM).verdict()["hit"]["fix"] == "Call us."
    assert "team/ours.yaml" in job.run()


def test_a_folder_for_every_case(job, monkeypatch):
    job.fails(UNKNOWN).knows(entry("ours")).set(knowledge=None)
    assert job.hit() is None
    monkeypatch.setenv("ASCEND_DIAG_KNOWLEDGE", str(job.path / "team"))
    assert job.hit() == "ours"


def test_a_team_s_tree_goes_first(job):
    branch = {"id": "wobbles", "category": "performance", "symptoms": ["wobbl"]}
    job.knows(branches=[branch]).set(symptom="It fails to stop wobbling.")
    assert job.verdict()["category"] == "performance"


def test_a_plugin_adds_knowledge(job, pytester):
    job.fails(UNKNOWN).knows(entry("ours")).set(knowledge=None)
    hook = f"def pytest_ascend_diag_knowledge():\n    return [{str(job.path / 'team')!r}]"
    pytester.makepyfile(ours=f"import pytest\n@pytest.hookimpl(optionalhook=True)\n{hook}")
    pytester.syspathinsert()
    assert pytester.runpytest_inprocess("-p", "ours", f"--case={job.path}").ret == 1
    assert json.loads((job.path / "result.json").read_text())["verdict"]["hit"]["id"] == "ours"


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({}, "0 faults"),
        ({"primary": ["(?i)nan|inf|frobnicator"]}, "matches the healthy log"),
        ({"primary": ["frobnicator", "507015"]}, "rests on 507015 alone"),
        ({"primary": ["frobnicator", "ERR99999"]}, "rests on ERR99999 alone"),
        ({"primary": ["(frob"]}, "not an RE2 pattern"),
        ({"severity": "grave"}, "severity"),
        ({"cuase": "x"}, "unknown key"),
        ({"references": ["nowhere"]}, "missing or not active"),
        ({"sample": OOM}, "its own sample matches out-of-device-memory"),
        ({"sample": None}, "no sample"),
        ({"sources": []}, "no source"),
        ({"category": "precision"}, "Add a metric or a symptom"),
        ({"unless": [{"metric": "mood > 1"}]}, "no metric that is measured"),
    ],
)
def test_lint(job, capsys, fields, complaint):
    job.knows(entry("ours", **SOUND | fields))
    assert main(["triage", "lint", str(job.path / "team")]) == bool(fields)
    assert complaint in capsys.readouterr().out


def test_lint_finds_an_id_used_twice(job):
    job.knows(entry("ours", **SOUND), entry("ours", **SOUND))
    assert "used twice" in str(lint([job.path / "team"])[1][0])


def test_a_newer_format_is_refused(job):
    job.fails(OOM).knows(entry("ours", new_key=1), schema="ascend_diag.knowledge.v2")
    assert "Upgrade pytest-ascend-diag" in job.run()


def test_show(capsys):
    assert main(["triage", "show", "507048"]) == 0
    assert "victim" in capsys.readouterr().out
    assert main(["triage", "show", "livelok"]) == 1
    assert "Did you mean livelock" in capsys.readouterr().out


def test_the_documented_entry_passes_the_lint(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "triage-knowledge.md").read_text("utf-8")
    (tmp_path / "ours.yaml").write_text(page.split("```yaml")[1].split("```")[0], "utf-8")
    assert lint([tmp_path]) == (1, [])
    assert all(f"`{name}`" in page for name in NAMES)


@pytest.mark.parametrize("stored", ["", "[]", '{"another release": []}'])
def test_a_useless_cache_of_the_bundled_knowledge_is_replaced_and_then_used(
    cache, monkeypatch, stored
):
    (cache / "ascend-diag").mkdir(parents=True)
    (cache / "ascend-diag/knowledge.json").write_text(stored)
    assert bundled_files() == BUNDLED.files
    monkeypatch.delattr("yaml.load")
    assert bundled_files() == BUNDLED.files


def test_the_bundled_knowledge_loads_where_no_cache_can_be_written(cache):
    cache.write_text("a file")
    assert bundled_files() == BUNDLED.files


def test_each_cause_and_fix_opens_with_a_sentence_that_fits_the_terminal():
    prose = [words for entry in BUNDLED.entries.values() for words in (entry.cause, entry.fix)]
    assert [str(words.opening()) for words in prose if len(str(words.opening())) > 175] == []


def test_an_opening_ends_with_a_sentence_and_not_inside_code():
    words = Words(en=f"Set `a. b`. {'Then wait. ' * 3}{'x' * 200}", zh=f"先等待。{'再' * 99}。")
    assert str(words.opening()) == "Set a. b. Then wait. Then wait. Then wait."
    assert words.opening().render("zh") == "先等待。"
