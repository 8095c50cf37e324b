"""Code mode, commands in the background, and the agents' own folders."""

import json
import os
import re

import pytest

from pytest_ascend_diag._cli import main
from pytest_ascend_diag._files.text import zstd
from tools.scripted_session import WORKSPACE, save_database

from .test_readers import call, claude, item, result, saved, seen, use
from .work import IMPL, TEST, FractureCase, Work, traceback

PATCH = f"*** Begin Patch\n*** Add File: {IMPL}\n+import pypto\n+y = pypto.lerp(x)\n*** End Patch"
NO_LERP = traceback("y = pypto.lerp(x)", "AttributeError: module 'pypto' has no attribute 'lerp'")


def script(name, source, *printed, status="completed", inner=()):
    header = f"Script {status}\nWall time 0.1 seconds\nOutput:\n"
    output = [{"type": "input_text", "text": text} for text in (header, *printed)]
    asked = item("custom_tool_call", call_id=name, name="exec", input=source)
    return asked, *inner, item("custom_tool_call_output", call_id=name, output=output)


def recorded(name, **fields):
    inner = {"id": f"exec-{name}", "status": "completed", **fields}
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": inner}}


def ran(command, output, code):
    return recorded(
        command, command=["bash", "-c", command], aggregated_output=output, exit_code=code
    )


def whole(output, **more):
    return json.dumps({"output": output, **more})


def test_codexs_records_of_a_scripts_calls_are_preferred(tmp_path):
    changes = {
        "a.py": {"type": "add", "content": "new"},
        "b.py": {"type": "update", "unified_diff": "--- b.py\n@@ -1 +1 @@\n-was\n+is\n"},
    }
    inner = recorded("p", changes=changes), ran("one", "1", 0), ran("two", "2", 3)
    source = (
        'for (const cmd of all) await tools.exec_command({cmd}); tools.exec_command({cmd: "two"})'
    )
    assert seen(saved(tmp_path, *script("a", source, inner=inner)), "text", "old", "exit") == [
        *[("new", None, None), ("is", "was", None), ("one", None, 0), ("two", None, 3)]
    ]


@pytest.mark.parametrize(
    ("source", "printed", "expected"),
    [
        (
            "text((await tools.exec_command({cmd: 'a \\'b\\''})).output)",
            ["x"],
            [("a 'b'", "x", None)],
        ),
        (
            "const cmd = `a\nb`; tools.exec_command({cmd})",
            [whole("x", exit_code=2)],
            [("a\nb", "x", 2)],
        ),
        (
            '// tools.exec_command({cmd: "no"})\n'
            'tools.exec_command({"cmd": "\\u7b97"}); tools.exec_command({cmd: "b", max: 9})',
            ["first", whole("1", exit_code=0), whole("2", exit_code=1)],
            [("算", "1", 0), ("b", "2", 1)],
        ),
    ],
)
def test_without_records_the_scripts_text_is_read(source, printed, expected, tmp_path):
    assert (
        seen(saved(tmp_path, *script("a", source, *printed)), "text", "output", "exit") == expected
    )


def test_a_slow_script_and_a_slow_command_count_once(tmp_path):
    run = 'text(await tools.exec_command({cmd: "slow"}))'
    path = saved(
        tmp_path,
        *script("a", run, status="running with cell ID 4"),
        *call("b", "wait", f"Script completed\nOutput:\n{whole('one', session_id=7)}", cell_id="4"),
        *script("c", "tools.write_stdin({session_id: 7})", whole("two", exit_code=3)),
    )
    assert seen(path, "text", "output", "exit") == [("slow", "one\0two", 3)]
    path = saved(tmp_path, *script("a", run, whole("one", session_id=7)), ran("slow", "all", 1))
    assert seen(path, "text", "output", "exit") == [("slow", "all", 1)]


def test_a_compressed_rollout_in_code_mode(tmp_path):
    write = script("a", f"const patch = {json.dumps(PATCH)};\nawait tools.apply_patch(patch)", "{}")
    run = script("b", f"tools.exec_command({{cmd: '{TEST}'}})", NO_LERP)
    path = saved(tmp_path, *write, *run)
    packed = zstd.compress(path.read_bytes())
    path.unlink()
    case = FractureCase(tmp_path).write("rollout-1.jsonl.zst", packed)
    assert case.found() == {"A1 lerp", "C5"}
    assert "rollout-1" in case.write("rollout-1.jsonl.zst", packed[:-9]).failed().popitem()[1]


@pytest.mark.parametrize(
    "arguments", ["{cmd: `python ${name}`}", "{cmd: 'python ' + name}", "given"]
)
def test_a_computed_call_without_a_record_is_a_gap(arguments, tmp_path):
    known = script("a", "tools.exec_command({cmd: 'ls'})", "a.py")
    saved(tmp_path, *known, *script("b", f"tools.exec_command({arguments})", "Error"))
    assert "does not show what they ran" in FractureCase(tmp_path).failed()["evidence::all_read"]


NUMBERED = "\n".join(f"{n}\t{line}" for n, line in enumerate(NO_LERP.splitlines(), 1))


@pytest.mark.parametrize(
    "fetched",
    [
        (use("c", "Read", file_path="/t/b1.output"), result("c", NUMBERED)),
        (use("c", "Bash", command="tail -50 /t/b1.output"), result("c", NO_LERP)),
        (use("c", "TaskOutput", task_id="b1"), result("c", f"<output>\n{NO_LERP}</output>")),
    ],
    ids=["Read", "tail", "TaskOutput"],
)
def test_claude_codes_command_in_the_background(fetched, tmp_path):
    started = "Command running in background with ID: b1. Output is being written to: /t/b1.output"
    notice = (
        "<task-notification><task-id>b1</task-id><status>failed</status>"
        '<summary>Background command "x" failed with exit code 2</summary></task-notification>'
    )
    records = use("b", "Bash", command=TEST), result("b", started), claude("user", notice), *fetched
    assert seen(saved(tmp_path, *records), "exit")[0] == (2,)
    fracture = FractureCase(tmp_path).verdict()["fractures"][1]
    assert (fracture["type"], fracture["entity"]) == ("A1", "pypto.lerp")
    assert all(json.dumps(quote)[1:-1] in json.dumps(records) for quote in fracture["evidence"])


def test_opencodes_command_in_the_background(tmp_path):
    state = {"status": "completed", "input": {"command": TEST, "background": True}}
    state["metadata"] = {"status": "running", "shellID": "sh1"}
    text = (
        '<background-result kind="shell">\nShell sh1 finished.\nOutput:\n{}\n</background-result>'
    )
    messages = [
        {"type": "assistant", "content": [{"type": "tool", "name": "shell", "state": state}]},
        {
            "type": "synthetic",
            "text": text.format("boom\n\nExit code: 2"),
            "metadata": {"source": "shell", "shellID": "sh1", "exit": 2},
        },
    ]
    path = saved(tmp_path, {"info": {}, "messages": messages})
    assert seen(path, "output", "exit", "status") == [("boom\n\n", 2, "ok")]


def test_listing_this_folders_sessions_of_all_three_agents(home, tmp_path, monkeypatch, capsys):
    project = tmp_path / "my_op"
    project.mkdir()
    monkeypatch.chdir(project)
    name = re.sub(r"[\W_]", "-", str(project))
    for age, (form, folder, file) in enumerate(
        [
            ("claude", project, f".claude/projects/{name}/c1.jsonl"),
            ("codex", project, ".codex/sessions/2026/01/02/rollout-x1.jsonl"),
            ("codex", tmp_path, ".codex/sessions/2026/01/02/rollout-x2.jsonl"),
        ]
    ):
        text = Work("Add gelu.", f"id{age}").save(tmp_path / "made", form).read_text()
        (home / file).parent.mkdir(parents=True, exist_ok=True)
        (home / file).write_text(text.replace(WORKSPACE, str(folder)))
        os.utime(home / file, (2e9 - age, 2e9 - age))
    monkeypatch.setattr("tools.scripted_session.WORKSPACE", str(project))
    save_database(tmp_path / "local.db", [Work(name="ses_o")], 2)
    assert main(["fracture", "sessions"]) == 0
    *rows, total, _, _ = (line.split() for line in capsys.readouterr().out.splitlines())
    assert [(row[0], row[-2]) for row in rows] == [
        *[("c1", "claude-code"), ("id1", "codex"), ("ses_o", "opencode")]
    ]
    assert (rows[0][-4:-2], total[2:]) == (["Add", "gelu."], ["3", "of", "3."])
    main(["fracture", "sessions", "--all"])
    assert "4 of 4" in capsys.readouterr().out
