"""A run replaces and removes what runs wrote, and nothing else."""

import json
import os

import pytest

from pytest_ascend_diag._files.outputs import earlier_outputs, replace_outputs


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_what_the_last_run_wrote_and_this_one_does_not_is_removed(tmp_path):
    (tmp_path / "mine").write_text("mine")
    replace_outputs(tmp_path, {"a/page": "1", "result": "1"})
    replace_outputs(tmp_path, {"result": "2"})
    assert content(tmp_path) == {"mine": "mine", "result": "2"}
    assert not (tmp_path / "a").exists()


def test_a_file_of_the_users_keeps_its_name(tmp_path):
    (tmp_path / "page").write_text("mine")
    for run in "12":
        assert replace_outputs(tmp_path, {"page": run}) == {"page": "ascend-diag-page"}
    assert content(tmp_path) == {"page": "mine", "ascend-diag-page": "2"}
    assert earlier_outputs(tmp_path) == ["ascend-diag-page"]


@pytest.mark.parametrize("again", [{"page.md": "2"}, {}])
def test_an_output_that_was_edited_is_moved_aside(tmp_path, again):
    replace_outputs(tmp_path, {"page.md": "1"})
    (tmp_path / "page.md").write_text("my notes")
    replace_outputs(tmp_path, again | {"result": "2"})
    assert content(tmp_path) == again | {"page.edited-1.md": "my notes", "result": "2"}


@pytest.mark.parametrize("again", [{"page": "2"}, {}])
def test_evidence_that_took_an_outputs_place_stays_there(tmp_path, again):
    replace_outputs(tmp_path, {"page": "1"})
    (tmp_path / "page").write_text("a log")
    replace_outputs(tmp_path, again | {"result": "2"}, evidence=["page"])
    assert content(tmp_path)["page"] == "a log"


def test_a_history_is_kept_but_does_not_pass_for_a_run_that_failed(tmp_path):
    for label in "ab":
        run = {f"runs/{label}/index.html": label, f"runs/{label}/metrics.json": label}
        replace_outputs(tmp_path, run, kept=["runs/*"])
    replace_outputs(tmp_path, {"result": "failed"})
    assert sorted(content(tmp_path / "runs")) == [
        "a/index.html",
        "a/metrics.json",
        "b/index.earlier-1.html",
        "b/metrics.json",
    ]


def test_the_outputs_of_a_release_without_a_ledger_are_known(tmp_path):
    for name in ("report.html", "final_report.md", "notes.md", "runs/a/metrics.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("old")
    (tmp_path / "result.json").write_text('{"schema": "ascend_diag.result.v1"}')
    os.utime(tmp_path / "final_report.md", (2e9, 2e9))
    replace_outputs(tmp_path, {"final_report.md": "new", "result.json": "new"})
    assert content(tmp_path) == {
        **{"final_report.md": "new", "result.json": "new"},
        **{"final_report.edited-1.md": "old", "notes.md": "old", "runs/a/metrics.json": "old"},
    }


def test_a_ledger_that_came_with_a_case_reaches_nothing_outside_it(tmp_path):
    (tmp_path / "mine").write_text("mine")
    (case := tmp_path / "case").mkdir()
    (case / "link").symlink_to(tmp_path)
    files = {name: [""] for name in ("../mine", "link/mine", str(tmp_path / "mine"))}
    (case / ".ascend-diag-outputs.json").write_text(json.dumps({"files": files}))
    replace_outputs(case, {"result": "1"})
    assert (tmp_path / "mine").read_text() == "mine"


def test_an_edit_of_a_staged_file_is_noticed(tmp_path):
    def write(out):
        (tmp_path / "staged").write_text("ours")
        replace_outputs(out, {"big": tmp_path / "staged"})

    for name, content in {"same": "ours", "edited": "mine"}.items():
        write(tmp_path / name)
        (tmp_path / name / "big").write_text(content)
        write(tmp_path / name)
        kept = sorted(path.read_text() for path in (tmp_path / name).glob("*big*"))
        assert kept == sorted({"ours", content})
