"""A green run has read the whole of what the case holds."""

import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from pytest_ascend_diag.fracture import diagnose, read_docs, read_transcript
from tools.scripted_session import FORMATS, save_database

from .test_reports import SKILL, report_of
from .work import FractureCase, Work, page_path

ALL_READ = "evidence::all_read"


def broken(name="ses_main"):
    return Work(name=name).codes("pypto.lerp(x)").lacks("lerp").recovers()


def transcript_of(case):
    return case.investigation().transcript.root.file


@pytest.mark.parametrize("form", FORMATS)
def test_a_sound_case_is_green_whatever_lies_beside_it(form, tmp_path):
    case = Work().delegate(Work(name="ses_kid").recovers()).recovers().case(tmp_path, form)
    for name in ("notes.json", "loss.jsonl", "docs/conf.yaml", "transcript/tool-results/a.txt"):
        case.write(name, '{"loss": 1}\n')
    case.write("transcript/subagents/agent-ses_kid.meta.json", "{}")
    case.write("docs/a.png", "version https://git-lfs.github.com/spec/v1\n")
    assert case.failed() == {}


@pytest.mark.parametrize("form", ["claude", "codex"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [*lines[:4], lines[4][:30]],
        lambda lines: [*lines[:4], *(line[9:] for line in lines[4:-3]), *lines[-3:]],
        lambda lines: lines[:2],
    ],
    ids=["cut", "garbled", "no answer"],
)
def test_a_damaged_transcript_is_red_and_the_terminal_names_it(form, damage, tmp_path):
    case = broken().case(tmp_path, form)
    lines = transcript_of(case).read_text().splitlines()
    case.write("transcript.jsonl", "\n".join(damage(lines)))
    assert "transcript.jsonl" in case.failed()[ALL_READ]
    shown = [str(line) for line in SKILL.summary(report_of(case))]
    assert "but a check failed" in shown[0]
    assert "transcript.jsonl" in shown[-2]
    assert shown[-1].startswith("Next step: ")


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("claude", '"name": "', '"name": "Other", "was": "'),
        ("claude", '"tool_use"', '"tool_request"'),
        ("claude", '"tool_result"', '"tool_answer"'),
        ("codex", '_call"', '_request"'),
        ("export-1", '"tool": "', '"tool": "other", "was": "'),
    ],
)
def test_a_transcript_of_which_no_call_was_understood(form, old, new, tmp_path):
    case = broken().says("Done.").case(tmp_path, form)
    path = transcript_of(case)
    path.write_text(path.read_text().replace(old, new))
    assert re.search("none of its tool calls|calls of an unknown form", case.failed()[ALL_READ])


@pytest.mark.parametrize(
    ("form", "types"),
    [
        ("claude", '"(tool_use|tool_result)"'),
        ("codex", '"(function_call|function_call_output)"'),
        ("export-1", '(?<="type": )"(tool)"'),
        ("export-2", '(?<="type": )"(tool)"'),
    ],
)
def test_some_calls_of_an_unknown_form_are_a_gap(form, types, tmp_path):
    case = Work().recovers().recovers().case(tmp_path, form)
    text = transcript_of(case).read_text()
    middle = text.index("2 passed") + 99
    transcript_of(case).write_text(text[:middle] + re.sub(types, r'"\1_v9"', text[middle:]))
    assert "calls of an unknown form" in case.failed()[ALL_READ]


def test_a_shell_under_another_name_is_a_shell(tmp_path):
    case = broken().case(tmp_path)
    text = transcript_of(case).read_text().replace('"Bash"', '"mcp__box__run_command"')
    assert case.write("transcript.jsonl", text).found() == {"A1 lerp"}


def test_a_talk_without_calls_is_whole(tmp_path):
    assert Work().says("PyPTO is a framework.").case(tmp_path).failed() == {}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_transcript_is_found_under_any_name_and_in_archives(form, packing, tmp_path):
    path = Work().delegate(broken("ses_kid")).recovers().save(tmp_path / "from/run 3", form)
    path.rename(path.with_stem("monday"))
    if (children := path.with_name("transcript")).exists():
        children.rename(path.with_name("monday"))
    case = FractureCase(tmp_path / "case").set(scope="full")
    if packing:
        shutil.make_archive(case.path / "saved", packing, tmp_path / "from")
    else:
        shutil.move(tmp_path / "from", case.path)
    assert case.found() == {"A1 lerp"}
    assert not [entry for entry in case.evidence() if entry.is_gap]


def test_a_compressed_transcript_and_packed_docs(tmp_path):
    case = Work().documents("tril").grep("pypto.tril", "docs/guide").case(tmp_path)
    path = transcript_of(case)
    case.write("session.jsonl.gz", gzip.compress(path.read_bytes()))
    path.unlink()
    shutil.make_archive(tmp_path / "docs", "zip", tmp_path, "docs")
    shutil.rmtree(tmp_path / "docs")
    assert (case.found("model_fault"), case.failed()) == ({"D1 tril"}, {})


def test_a_second_transcript_is_unread_until_one_is_chosen(tmp_path):
    case = Work().recovers().case(tmp_path)
    broken().save(tmp_path / "more", "codex").rename(tmp_path / "more/tuesday")
    assert "more/tuesday" in case.failed()[ALL_READ]
    assert case.set(transcript="transcript.jsonl").failed() == {}


@pytest.mark.parametrize("form", FORMATS)
def test_children_that_only_the_default_scope_leaves_out_must_be_clean(form, tmp_path):
    for name, child in (("a", broken("ses_kid")), ("b", Work(name="ses_kid").recovers())):
        Work().delegate(child).recovers().save(tmp_path / name, form)
    assert "subagents were left out" in FractureCase(tmp_path / "a").failed()[ALL_READ]
    assert FractureCase(tmp_path / "a").set(scope="current").failed() == {}
    assert FractureCase(tmp_path / "b").failed() == {}


@pytest.mark.parametrize("form", ["claude", "codex", "export-2"])
def test_a_child_that_is_missing_or_empty(form, tmp_path):
    case = Work().delegate(broken("ses_kid")).recovers().case(tmp_path, form)
    (child,) = tmp_path.glob("transcript/**/*kid*")
    child.write_text("")
    assert case.failed()
    child.unlink()
    assert "subagents are missing: 1" in case.failed()[ALL_READ]


def test_a_databases_other_sessions_must_be_clean_until_one_is_chosen(tmp_path):
    save_database(tmp_path / "opencode.db", [broken("ses_old"), Work().recovers()], 2)
    assert "ses_old" in FractureCase(tmp_path).failed()[ALL_READ]
    assert FractureCase(tmp_path).set(session="ses_main").failed() == {}


def test_another_session_that_has_no_messages_but_a_child(tmp_path):
    scripts = [Work(name="ses_old").delegate(broken("ses_child")), Work().recovers()]
    path = save_database(tmp_path / "opencode.db", scripts, 1)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM message WHERE session_id = 'ses_old'")
    assert "ses_old" in FractureCase(tmp_path).failed()[ALL_READ]


@pytest.mark.parametrize("kept", [0, 100, 4096, -4096, -10])
def test_a_cut_database(kept, tmp_path):
    case = broken().case(tmp_path, "opencode-1")
    case.write("opencode.db", (tmp_path / "opencode.db").read_bytes()[:kept])
    assert "opencode.db" in case.failed()["intake::transcript_readable"]


def test_a_cut_write_ahead_log(tmp_path):
    path = Work().recovers().save(tmp_path / "live", "opencode-2")
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        with writer:
            row = "m", "ses_main", "user", 9, json.dumps({"text": "Thanks."})
            writer.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?)", row)
        case = FractureCase(shutil.copytree(path.parent, tmp_path / "copy"))
    assert case.failed() == {}
    case.write("opencode.db-wal", (case.path / "opencode.db-wal").read_bytes()[:-99])
    assert "opencode.db-wal" in case.failed()["intake::transcript_readable"]


def test_a_dangling_link_is_named(tmp_path):
    (tmp_path / "transcript.jsonl").symlink_to("gone.jsonl")
    assert "gone.jsonl" in FractureCase(tmp_path).failed()["intake::transcript_readable"]


@pytest.mark.parametrize("form", ["claude", "opencode-1"])
def test_a_chore_has_its_time_and_place_like_any_other_call(form, tmp_path):
    events = diagnose(Work().run("ls ops", "demo").passes().case(tmp_path, form).path).events
    assert list(events.kind) == ["human", "other", "run"]
    assert list(events.time.dt.second) == [40, 41, 42]
    assert events.place.nunique() == 3


def test_the_evidence_as_tables(tmp_path):
    found = diagnose(broken().case(tmp_path).path)
    assert list(found.events.kind) == ["human", "write", "run", "write", "run"]
    assert list(found.events.exit_code.dropna()) == [1, 0]
    assert found.events.time.dt.year[0] == 2026
    (failure,) = found.failures.itertuples()
    assert (failure.event, failure.entity, failure.passed_at) == (2, "pypto.lerp", 4)
    assert found.entities.set_index("entity").failing_runs["pypto.lerp"] == 1
    assert [session.file for session in read_transcript(tmp_path).sessions] == ["transcript.jsonl"]
    assert list(read_docs(tmp_path).pages) == [page_path("abs")]
