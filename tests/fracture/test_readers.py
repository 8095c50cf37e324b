import json
import random
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_ascend_diag.api import InputError
from pytest_ascend_diag.fracture._readers.formats import read_transcript
from pytest_ascend_diag.fracture._readers.opencode_db import _opened, local_database
from pytest_ascend_diag.fracture._wording.writeups import writeups
from tools.scripted_session import FORMATS, Script, save_database

from .stories import STORIES
from .work import FractureCase, Work


def nested():
    grandchild = Work("不对，应该用 lerp。", "ses_grandchild").codes("pypto.lerp(x)").lacks("lerp")
    child = Work("No, that's wrong.", "ses_child").says("Hm.").user("不对。").delegate(grandchild)
    return Work().delegate(child).recovers()


def saved(tmp_path, *records):
    path = tmp_path / "transcript.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def seen(path, *fields):
    events = read_transcript(path).root.events
    return [tuple(getattr(event, field) for field in fields) for event in events]


def claude(role, content, **more):
    return {"type": role, "sessionId": "s", "message": {"content": content}, **more}


def use(name, tool, **arguments):
    return claude("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}])


def result(name, content, error=False):
    block = {"type": "tool_result", "tool_use_id": name, "content": content, "is_error": error}
    return claude("user", [block])


def item(kind, **payload):
    return {"type": "response_item", "payload": {"type": kind, **payload}}


def call(name, tool, output, **arguments):
    asked = item("function_call", call_id=name, name=tool, arguments=json.dumps(arguments))
    return asked, item("function_call_output", call_id=name, output=output)


@pytest.mark.parametrize("form", FORMATS)
def test_full_scope_reaches_any_depth_and_a_parents_prompt_is_no_correction(form, tmp_path):
    case = nested().case(tmp_path, form)
    (fracture,) = case.verdict()["fractures"]
    assert (fracture["type"], fracture["sessions"]) == ("A1", ["ses_grandchild"])
    assert case.set(scope="current").found() == set()


def test_rows_that_wait_in_the_write_ahead_log_are_read(tmp_path):
    path = Work().save(tmp_path / "live", "opencode-2")
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        with writer:
            row = "('m', 'ses_main', 'user', 9, '{\"text\": \"late\"}')"
            writer.execute(f"INSERT INTO session_message VALUES {row}")
        assert seen(path, "text")[-1] == ("late",)
        copy = shutil.copytree(
            path.parent, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm")
        )
    before = (copy / path.name).read_bytes()
    assert seen(copy / path.name, "text")[-1] == ("late",)
    assert (copy / path.name).read_bytes() == before


def test_a_closed_database_gets_no_side_files(tmp_path):
    path = Work().save(tmp_path / "a dir#1", "opencode-1")
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
    read_transcript(path)
    assert list(path.parent.iterdir()) == [path]


def test_no_other_table_can_be_read(tmp_path):
    path = Work().save(tmp_path, "opencode-1")
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("CREATE TABLE credential (value)")
    with pytest.raises(InputError, match="prohibited"), _opened(path) as database:
        database.execute("SELECT value FROM credential")


def test_an_upgraded_database_is_read_once_in_its_new_layout(tmp_path):
    save_database(tmp_path / "a.db", [Work("old")], 1)
    assert seen(save_database(tmp_path / "a.db", [Work("new")], 2), "text") == [("new",)]


@pytest.mark.parametrize(
    ("wanted", "chosen"), [(None, "ses_b1"), ("a1", "ses_a1"), ("ses_c", "ses_c")]
)
def test_choosing_a_session(wanted, chosen, tmp_path):
    scripts = [Work(name="ses_a1"), Work(name="ses_b1").delegate(Work(name="ses_c"))]
    assert (
        read_transcript(save_database(tmp_path / "a.db", scripts, 1), session=wanted).root.id
        == chosen
    )


def test_where_the_local_database_is(home, tmp_path, monkeypatch):
    assert local_database() == tmp_path / "local.db"
    monkeypatch.delenv("OPENCODE_DB_PATH")
    assert local_database() == home / ".local/share/opencode/opencode.db"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert local_database() == tmp_path / "opencode/opencode.db"


def test_opencodes_summaries_synthetic_words_refusals_and_kills(tmp_path):
    def tool(error):
        return {"type": "tool", "tool": "bash", "state": {"status": "error", "error": error}}

    refusal = "The user rejected permission to use this call with the following feedback: use x"
    messages = [
        ({"role": "user", "summary": {}}, {"type": "text", "text": "typed"}),
        ({"role": "user"}, {"type": "text", "text": "added", "synthetic": True}),
        ({"role": "assistant", "summary": True}, {"type": "text", "text": "retold"}),
        ({"role": "assistant"}, tool(refusal)),
        (
            {"role": "assistant", "error": {"name": "MessageAbortedError"}},
            tool("ChildProcess.kill"),
        ),
    ]
    path = saved(
        tmp_path, {"info": {}, "messages": [{"info": m, "parts": [p]} for m, p in messages]}
    )
    assert seen(path, "kind", "status") == [
        *[("human", "ok"), ("prompt", "ok"), ("shell", "aborted"), ("human", "ok")],
        *[("shell", "killed"), ("stop", "aborted")],
    ]


def test_only_typed_words_are_the_humans_in_claude_code(tmp_path):
    path = saved(
        tmp_path,
        claude("user", "meta", isMeta=True),
        claude("user", "summary", isCompactSummary=True),
        claude("user", "<command-name>/model</command-name>"),
        claude("user", "[Request interrupted by user]"),
        claude("user", "inner", isSidechain=True),
        claude("user", "typed<system-reminder>added</system-reminder>", uuid="u"),
        claude("user", "typed", uuid="u"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "queued"}},
        use("a", "Edit"),
        result("a", "The user doesn't want to proceed. The user said:\nrefused", True),
    )
    humans = [text for kind, text in seen(path, "kind", "text") if kind == "human"]
    assert humans == ["typed", "queued", "refused"]


def test_claude_codes_results_find_their_calls(tmp_path):
    path = saved(
        tmp_path,
        *(use(name, "Bash", command=name) for name in "abcd"),
        result("c", "<tool_use_error>Cancelled: parallel tool call errored</tool_use_error>", True),
        result("b", [{"type": "text", "text": "Exit code 2\nboom"}], True),
        result("a", "fine"),
    )
    assert seen(path, "status", "exit") == [
        ("ok", 0),
        ("ok", 2),
        ("error", None),
        ("unfinished", None),
    ]


def test_older_subagent_files_beside_their_parent(tmp_path):
    for name, session in (("mine", "s"), ("other", "t")):
        line = claude("user", "go", isSidechain=True) | {"sessionId": session}
        (tmp_path / f"agent-{name}.jsonl").write_text(json.dumps(line))
    sessions = read_transcript(saved(tmp_path, claude("user", "hi")), full=True).sessions
    assert [session.id for session in sessions] == ["s", "mine"]


def test_codex_polls_older_shells_and_repeats(tmp_path):
    older = json.dumps({"output": "old", "metadata": {"exit_code": 1}})
    path = saved(
        tmp_path,
        item("message", role="user", content=[{"text": "<environment_context>"}, {"text": "hi"}]),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "hi"}},
        *call("a", "exec_command", "Process running with session ID 7\nOutput:\none", cmd="slow"),
        *call("b", "write_stdin", "Process exited with code 3\nOutput:\ntwo", session_id=7),
        *call("c", "shell", older, command=["bash", "-lc", "quick"]),
    )
    assert seen(path, "kind", "output", "exit") == [
        *[("prompt", "", None), ("human", "", None), ("shell", "one\0two", 3)],
        *[("other", "", None), ("shell", "old", 1)],
    ]


def test_codexs_ctrl_c_refusal_and_interruption(tmp_path):
    path = saved(
        tmp_path,
        *call("a", "exec_command", "Process running with session ID 7\nOutput:\n", cmd="slow"),
        *call("b", "write_stdin", "Exit code: 1\nOutput:\n", session_id=7, chars="\x03"),
        *call("c", "shell", "exec command rejected by user", command=["rm", "a b"]),
        {"type": "event_msg", "payload": {"type": "turn_aborted"}},
    )
    assert seen(path, "text", "status") == [
        *[("slow", "timeout"), ("", "ok"), ("rm 'a b'", "aborted"), ("", "aborted")]
    ]


def test_a_subagents_file_by_itself_is_a_main_session(tmp_path):
    path = saved(tmp_path, claude("user", "go", isSidechain=True, agentId="kid"))
    assert [(s.id, s.parent) for s in read_transcript(path).sessions] == [("kid", None)]


def test_opencodes_own_messages_and_its_ways_to_stop(tmp_path):
    messages = [{"type": "system", "text": "No, that's wrong."}]
    messages += [{"type": "idle", "outcome": outcome} for outcome in ("failed", "interrupted")]
    path = saved(tmp_path, {"info": {}, "messages": messages})
    assert seen(path, "kind", "status") == [
        ("prompt", "ok"),
        ("stop", "error"),
        ("stop", "aborted"),
    ]


def test_a_codex_childs_replay_of_its_parent_counts_once(tmp_path):
    path = (
        Work().run("python a.py").delegate(Script("kid").run("python b.py")).save(tmp_path, "codex")
    )
    child = tmp_path / "transcript/kid.jsonl"
    meta, *own = child.read_text().splitlines(keepends=True)
    child.write_text("".join([meta, path.read_text(), *own]))
    assert [e.text for e in read_transcript(path, full=True).sessions[1].events] == ["python b.py"]


def test_a_run_with_no_end_hung_if_the_user_says_so(tmp_path):
    code = use("w", "Write", file_path="a_impl.py", content="import pypto\npypto.scan(x)\n")
    run = use("r", "Bash", command="python a_impl.py")
    for words, found in (("It hangs.", {"E1 scan", "C5"}), ("Wait.", set())):
        saved(tmp_path, code, result("w", "ok"), run, claude("user", words))
        assert FractureCase(tmp_path).set().found() == found


def test_a_harness_that_breaks_off_is_blamed_for_it(tmp_path):
    broken = claude("assistant", "API Error: overloaded", isApiErrorMessage=True)
    saved(tmp_path, claude("user", "Use PyPTO."), broken)
    (found,) = FractureCase(tmp_path).set().verdict()["fractures"]
    assert (found["type"], found["root_cause"]) == ("C5", "agent_framework")


def test_a_damaged_row_is_named(tmp_path):
    path = Work().save(tmp_path, "opencode-1")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE part SET data = '{'")
    with pytest.raises(InputError, match=r"ses_main_0000000_0.*not valid JSON"):
        read_transcript(path)


def test_a_line_cut_inside_a_surrogate_pair_is_read(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps({"type": "user", "message": {"content": "cut \ud83d"}}))
    assert seen(path, "text") == [("cut \ud83d",)]


def test_a_codex_child_that_starts_after_midnight(tmp_path):
    path = Work().delegate(Script("kid").says("Hi.")).save(tmp_path / "2026/01/31", "codex")
    (tmp_path / "2026/02/01").mkdir(parents=True)
    (path.parent / "transcript/kid.jsonl").rename(tmp_path / "2026/02/01/rollout.jsonl")
    assert [session.id for session in read_transcript(path, full=True).sessions] == [
        "ses_main",
        "kid",
    ]


@pytest.mark.parametrize("form", ["claude", "export-1"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_files_as_windows_saves_them(form, encoding, tmp_path):
    work, expected = STORIES["corrected in Chinese"]
    case = work.case(tmp_path / "算子 1", form)
    path = case.investigation().transcript.root.file
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n\r\n").encode(encoding))
    assert case.found() == {expected}


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("t.jsonl", b"", "holds no text"),
        ("t.jsonl", b'{"loss": 1}\n', "not a transcript of a known kind"),
        ("t.jsonl", b"[" * 100_000, "not a transcript of a known kind"),
        ("t.json", b'{"info": {}, "messages": [', "ends before its data does"),
        ("t.json", b'Exporting session: a\n{"info": {}}', "without 2>&1"),
        ("t.json", b'{"info": {}, "messages": []}', "has no messages"),
        ("t.db", b"", "no session tables"),
        ("t.db", b"words " * 99, "cannot be read as an opencode database"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files(name, content, says, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=says):
        read_transcript(tmp_path / name)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(FORMATS[2:]), st.sampled_from(list(STORIES)), st.integers(), st.text())
def test_a_mutated_transcript_gives_a_result_or_our_error(
    tmp_path_factory, form, story, seed, text
):
    draw = random.Random(seed)
    case = STORIES[story][0].case(tmp_path_factory.mktemp("case"), form)
    path = next(case.path.glob("transcript.json*"))
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for holder, key in draw.sample(list(places(records)), 3):
        old = str(holder[key])
        cut = draw.randrange(len(old) + 1)
        holder[key] = draw.choice(
            [None, -1, [], {}, [[]], "\ud800", old[:cut], old[:cut] + text + old[cut:]]
        )
    path.write_text("\n".join(map(json.dumps, records)))
    with suppress(InputError):
        found = writeups(case.investigation())
        assert all(json.loads(writeup.model_dump_json())["type"] for writeup in found)
