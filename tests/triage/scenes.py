"""The files that the triage pages' commands need."""

import re

from ..bundled import ROOT
from ..manual import scene, walkthrough


@scene("job-17/logs --symptom")
def failed_job(shell):
    shell.copy("triage/oom_on_one_rank/logs", "runs/job-17/logs")
    yield
    assert shell.verdict("ascend-diag-out/logs")["status"] == "hit"


@walkthrough("triage")
def out_of_memory(shell):
    shell.copy("triage/oom_on_one_rank/logs", "job-17")
    shell.copy("triage/healthy_training/logs", "job-18")
    yield
    assert "first_rank: 2" in (shell.folder / "cases/job-17/expected.yaml").read_text("utf-8")


@scene("triage postmortem")
def miss(shell):
    shell.copy("triage/not_covered", "job-17")
    shell.run("ascend-diag run job-17 --diag-state=.")
    shell.instead["job-17-3fa2c1"] = shell.verdict("job-17")["session"]
    (shell.folder / "our-knowledge").mkdir()
    yield
    assert list(shell.folder.glob("our-knowledge/*.yaml"))


@scene("triage fetch")
def upstream_history(shell):
    shell.copy("triage/not_covered/logs", "job-17")
    shell.run("git init -q mirror")
    shell.instead["fetch vllm-ascend"] = "fetch vllm-ascend --url mirror"
    yield
    assert (shell.folder / "ascend-diag-out/job-17/src-code/vllm-ascend/.history/HEAD").exists()


@scene("triage show")
def knowledge(shell):
    page = (ROOT / "docs/triage-knowledge.md").read_text("utf-8")
    (shell.folder / "our-knowledge").mkdir()
    (shell.folder / "our-knowledge/ours.yaml").write_text(
        re.search(r"```yaml\n(.*?)```", page, re.S)[1], "utf-8"
    )
    yield
