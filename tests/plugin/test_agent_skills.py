import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from ..bundled import FIXTURES, ROOT

SKILLS = {path.parent.name: path for path in ROOT.glob("pytest_ascend_diag/skills/*/SKILL.md")}
FILES = {
    "precision": {
        "runs/npu": "precision_diagnosis/forward_kernel/target",
        "runs/gpu": "precision_diagnosis/forward_kernel/golden",
    },
    "triage": {"job/logs": "triage/not_covered/logs"},
    "perf": {"job/prof": "perf/eager_unconfirmed/prof"},
    "fracture": {
        "session": "fracture/broken_promise/session",
        "session/docs": "fracture/broken_promise/docs",
    },
}


@pytest.mark.parametrize("skill", FILES)
def test_it_is_in_the_agent_skills_format(skill):
    _, front, body = SKILLS[f"ascend-{skill}"].read_text("utf-8").split("---\n", 2)
    fields = yaml.safe_load(front)
    assert fields.keys() == {"name", "description", "compatibility"}
    assert fields["name"] == f"ascend-{skill}"
    assert len(fields["description"]) <= 1024
    assert len(body.splitlines()) < 60


@pytest.mark.parametrize("skill", FILES)
def test_its_commands_give_the_fields_that_it_names(cli, skill):
    for name, fixture in FILES[skill].items():
        shutil.copytree(FIXTURES / fixture, name)
    for transcript in Path().glob("session/*.jsonl"):
        transcript.rename("session/transcript.jsonl")
    text = SKILLS[f"ascend-{skill}"].read_text("utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).splitlines()
    results = [json.loads(cli(*shlex.split(line)[1:]).stdout.str()) for line in commands]
    assert [result["skill"] for result in results] == [skill] * 3
    schema = cli("schema", "result").stdout.str()
    named = re.findall(r"`([a-z_.]+)`", text.partition("## Read")[2].partition("## Open")[0])
    assert [n for name in named for n in name.split(".") if f'"{n}"' not in schema] == []


def test_they_are_installed_where_the_agents_look(cli):
    assert cli("install-skills").ret == 0
    for home in (".claude/skills", ".agents/skills"):
        assert {path.parent.name for path in Path(home).glob("*/SKILL.md")} == SKILLS.keys()


def test_one_agent_can_have_them_for_all_projects(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cli("install-skills", "--agent", "claude", "--user").ret == 0
    assert [path.name for path in tmp_path.iterdir()] == [".claude"]


def test_an_edited_one_is_replaced_only_on_request(cli):
    cli("install-skills", "--to", "mine")
    assert cli("install-skills", "--to", "mine").ret == 0
    (edited := Path("mine/ascend-perf/SKILL.md")).write_text("mine")
    refused = cli("install-skills", "--to", "mine")
    assert (refused.ret, edited.read_text()) == (4, "mine")
    assert "--force" in refused.stderr.str()
    cli("install-skills", "--to", "mine", "--force")
    assert edited.read_bytes() == SKILLS["ascend-perf"].read_bytes()
