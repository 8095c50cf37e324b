"""Builds triage cases from a few lines of log."""

import subprocess

import yaml
from pytest_ascend_diag._reports import publishing, result_json

from pytest_ascend_diag._cli import main
from pytest_ascend_diag._model.skills import published_verdict
from pytest_ascend_diag.api import Report
from pytest_ascend_diag.testing import SampleCase
from pytest_ascend_diag.triage import diagnose
from pytest_ascend_diag.triage._state.learning import give_feedback

from ..cases import registry

OOM = "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB"
TIMEOUT = (
    "RuntimeError: NPU function error: AclrtSynchronizeDeviceWithTimeout, error code is 507048"
)
ECC = "RuntimeError: UCE ERROR, error code is 507053"
UNKNOWN = "ValueError: the frobnicator refused this particular widget"
STEP = "{'loss': 1.5, 'grad_norm': 1.1, 'epoch': 0.1}\n"
NAN = "{'loss': nan, 'grad_norm': nan, 'epoch': 0.2}\n"


def traceback(error, *files, prefix=""):
    frames = [f'  File "{file}", line 2, in run\n    work()' for file in files or ["/job/train.py"]]
    text = "\n".join(["Traceback (most recent call last):", *frames, error])
    return "".join(f"{prefix}{line}\n" for line in text.split("\n"))


def crash(error, rank, clock="10:30:00"):
    ending = (
        f"[ERROR] 2026-01-05-{clock} (PID:{900 + rank}, Device:0, RankID:{rank}) ERR99999 UNKNOWN"
    )
    return traceback(f"{error}\n{ending}", prefix=f"[rank{rank}]: ")


def beat(text, seconds):
    return "".join(
        f"INFO 01-05 10:{s // 60:02}:{s % 60:02} [pool.py:8] {text.format(s=s)}\n" for s in seconds
    )


def git(root, *words):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *who, *words], cwd=root, check=True, capture_output=True)


def entry(name, **fields):
    return {"id": name, "primary": ["frobnicator"], "cause": "Why.", "fix": "How.", **fields}


class Job(SampleCase):
    def __init__(self, path):
        super().__init__(path, "triage")

    def log(self, content, name="run.log"):
        return self.write(f"logs/{name}", content)

    def fails(self, error, *files):
        return self.log(traceback(error, *files))

    def knows(self, *entries, **parts):
        content = yaml.safe_dump({"entries": list(entries), **parts}, allow_unicode=True)
        return self.write("team/ours.yaml", content).set(knowledge="team")

    def verdict(self):
        return diagnose(self.path)

    def hit(self):
        return (self.verdict()["hit"] or {}).get("id")

    def statuses(self):
        return {c["id"]: c["status"] for c in self.verdict()["candidates"]}

    def run(self, language="en"):
        """A whole run, as the reporter finishes it. Returns the report's text."""
        with self._running() as case:
            skill, records, view = case._skill, case._all_records(), case._view()
            assert not [record.traceback for record in records.values() if record.traceback]
            verdict, places = published_verdict(skill, records, view), [self.path] * 3
            more = {"view": view, "evidence": case._evidence_entries()}
        report = Report("c", *places, "triage", records, verdict, True, language, **more)
        self.session, self.said = (
            verdict.get("session"),
            publishing.summary(report, skill, registry()),
        )
        pages, result = publishing.pages(report, skill), result_json.render(report, self.said)
        (main_file, *_), _ = publishing.publish(report, skill, pages, result)
        return main_file.read_text("utf-8")

    def summary(self, language="en"):
        self.run(language)
        return [line.render(language) for line in self.said]

    def trace(self):
        return yaml.safe_load((self.path / "traces" / f"{self.session}.yaml").read_text("utf-8"))

    def command(self, verb, *words):
        return main(["triage", verb, self.session, *words, "--state", str(self.path)])

    def tried(self, outcome="not_resolved"):
        self.run()
        give_feedback(self.path, self.session, outcome, None)
        return self
