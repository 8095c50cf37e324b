"""The files that the triage pages' commands need."""

import re

from ..bundled import ROOT
from ..manual import scene


@scene("ascend-diag new triage")
def failed_job(shell):
    shell.copy("triage/oom_on_one_rank/logs", "runs/job-17/logs")
    yield
    assert shell.verdict("my_failure")["status"] == "hit"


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
    shell.copy("triage/not_covered", "my_failure")
    shell.run("git init -q mirror")
    shell.instead["fetch vllm-ascend"] = "fetch vllm-ascend --url mirror"
    yield
    assert (shell.folder / "my_failure/src-code/vllm-ascend/.history/HEAD").exists()


@scene("triage show")
def knowledge(shell):
    page = (ROOT / "docs/triage-knowledge.md").read_text("utf-8")
    (shell.folder / "our-knowledge").mkdir()
    (shell.folder / "our-knowledge/ours.yaml").write_text(
        re.search(r"```yaml\n(.*?)```", page, re.S)[1], "utf-8"
    )
    yield
