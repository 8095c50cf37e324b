"""Commits of a clone, ranked against a failure."""

import pytest

from pytest_ascend_diag._cli import main
from pytest_ascend_diag.triage._readers import commits

from .jobs import STEP, git

ERROR = "RuntimeError: the widget table has 14 rows, and the padded batch 16"
FIX = "[BugFix] Pad the widget table to the batch"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    root = tmp_path_factory.mktemp("clone")
    git(root, "init", "-b", "main")
    history = [
        ("Fix the rows of the widget table in a padded batch", "table.py", "v1.0.0"),
        *((f"Add model {number}", f"model{number}.py", None) for number in range(6)),
        ("[Doc] Describe the widget table, its rows and the padded batch", "doc.md", None),
        (FIX, "table.py", "v1.1.0"),
        ("Fix repeated tokens under the penalty", "sampler.py", "v1.2.0"),
        ("Fix a typo", "gears.py", None),
    ]
    for number, (title, file, tag) in enumerate(history):
        (root / file).write_text(f"def spin_gears():\n    return {number}\n" * (file == "gears.py"))
        (root / file).write_text((root / file).read_text() + f"# {number}\n")
        git(root, "add", ".")
        git(root, "commit", "-m", title)
        if tag:
            git(root, "tag", "-a", tag, "-m", tag)
    return root


@pytest.fixture
def failed(job, clone):
    return job.fails(ERROR, "/env/verl/table.py").set(source={"verl": str(clone)})


def test_a_fix_after_the_jobs_version_comes_first_and_is_no_hit(failed):
    verdict = failed.set(versions={"verl": "1.0.0"}).verdict()
    first = verdict["related_fixes"][0]
    assert (first["title"], first["release"], len(first["commit"])) == (FIX, "v1.1.0", 40)
    assert verdict["hit"] is None
    assert "your version has it already: `Fix the rows" in failed.run()


def test_touched_files_and_functions_count(failed):
    (first, *_) = failed.fails("KeyError: 3", "/env/verl/gears.py").verdict()["related_fixes"]
    assert (first["title"], first["release"]) == ("Fix a typo", None)


def test_a_symptom_is_enough_and_a_healthy_job_gets_none(failed):
    assert failed.log(STEP).verdict()["related_fixes"] == []
    fixes = failed.set(symptom="Wrong output: tokens repeat.").verdict()["related_fixes"]
    assert "repeated tokens" in fixes[0]["title"]


def test_the_index_is_built_once_and_again_if_damaged(failed, monkeypatch, cache):
    fixes = failed.verdict()["related_fixes"]
    (index,) = cache.rglob("*.sqlite")
    index.write_bytes(index.read_bytes()[:5000])
    assert failed.verdict()["related_fixes"] == fixes
    monkeypatch.delattr(commits, "read_commits")
    assert failed.verdict()["related_fixes"] == fixes


def test_nothing_of_the_clone_is_run(failed, clone, tmp_path):
    git(tmp_path, "clone", str(clone), "own")
    own, program = tmp_path / "own", tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    for key in ("diff.external", "diff.python.textconv", "core.pager", "core.fsmonitor"):
        git(own, "config", key, str(program))
    (own / ".git/info/attributes").write_text("* diff=python\n")
    assert failed.set(source={"verl": str(own)}).verdict()["related_fixes"]
    assert not (tmp_path / "ran").exists()


def test_a_damaged_clone_is_named_and_the_diagnosis_stands(failed, tmp_path):
    (tmp_path / "broken/.git").mkdir(parents=True)
    report = failed.set(source={"verl": str(tmp_path / "broken")}).run()
    assert "git cannot read its history" in report
    assert "widget table" in report


def test_the_report_offers_the_fetch_that_brings_the_history(job, clone):
    assert "triage fetch verl --state" in job.fails(ERROR, "/env/verl/table.py").run()
    for _ in range(2):
        assert main(["triage", "fetch", "verl", f"--url={clone}", f"--state={job.path}"]) == 0
    report = job.run()
    assert FIX in report
    assert "triage fetch verl --state" not in report


def test_a_backport_is_listed_as_the_trunk_has_it(failed, clone, tmp_path):
    git(tmp_path, "clone", str(clone), "own")
    own = tmp_path / "own"
    titles = {"main": "[CI][Fix] Oil the sprocket (#7)", "old": "[v1][Fix] Oil the sprocket (#8)"}
    git(own, "branch", "old")
    for branch, title in titles.items():
        git(own, "checkout", branch)
        (own / "table.py").write_text("oiled = True\n")
        git(own, "commit", "-am", title)
    failed.fails("KeyError: sprocket").set(source={"verl": str(own)})
    found = [fix["title"] for fix in failed.verdict()["related_fixes"]]
    assert [title for title in found if "sprocket" in title] == [titles["main"]]


def test_vllms_version_does_not_say_which_candidate_of_the_plugin_runs(failed, clone):
    failed.set(source={"vllm-ascend": str(clone)}, versions={"vllm": "1.1.0"})
    assert failed.verdict()["related_fixes"][0]["title"] == FIX
    assert f"has it already: `{FIX}" not in failed.run()


def test_an_operators_initials_find_its_fix(failed, clone, tmp_path):
    git(tmp_path, "clone", str(clone), "own")
    (tmp_path / "own/table.py").write_text("oiled = True\n")
    git(tmp_path / "own", "commit", "-am", "Fix the input of FSG")
    failed.fails("RuntimeError: call aclnnFusedSprocketGrindStepV2 failed")
    fixes = failed.set(source={"verl": str(tmp_path / "own")}).verdict()["related_fixes"]
    assert fixes[0]["title"] == "Fix the input of FSG"


def test_a_job_is_dated_by_the_first_release_of_its_number(job, tmp_path, monkeypatch):
    git(tmp_path, "init", "-b", "main", "own")
    history = [("01", "Start", "v1.0.0"), ("02", "Fix old sprockets", None)]
    history += [("09", "Release", "v1.1.0rc1"), ("10", "Fix new sprockets", None)]
    for month, title, tag in history:
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", f"2025-{month}-01T00:00:00")
        (tmp_path / "own/table.py").write_text(f"month = {int(month)}\n")
        git(tmp_path / "own", "add", ".")
        git(tmp_path / "own", "commit", "-m", title)
        if tag:
            git(tmp_path / "own", "tag", tag)
    job.fails("KeyError: sprockets").set(versions={"vllm": "1.1.0"})
    fixes = job.set(source={"vllm-ascend": str(tmp_path / "own")}).verdict()["related_fixes"]
    assert fixes[0]["title"] == "Fix new sprockets"


def test_a_user_with_no_home_gets_fixes_without_a_cache(failed, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    # As for a container's user who is not in /etc/passwd.
    monkeypatch.setattr("os.path.expanduser", lambda path: path)
    assert FIX in [fix["title"] for fix in failed.verdict()["related_fixes"]]
