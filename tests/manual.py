"""A shell for the manual's commands, and the scenes that put their files in place."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack

from tools.demo_loop.__main__ import environment

from .bundled import FIXTURES, PAGES
from .cases import CaseFolder

BLOCKS = {
    f"{page.name}-{number}": block
    for page in PAGES
    if "walkthrough" not in page.name
    for number, block in enumerate(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S))
}
# pytest, `run`, or paths that no subcommand precedes.
_DIAGNOSES = r"pytest|ascend-diag (run |diagnose |[\w-]*[./])"
SCENES, WALKTHROUGHS = {}, {}


class Shell(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.env = folder, environment(folder / "state") | {"EDITOR": "true"}
        self.env["PATH"] = f"{folder / 'bin'}{os.pathsep}{self.env['PATH']}"
        # What the docs say, and what stands in for it here.
        self.instead = {"/runs/": "runs/", ".venv/bin/python": shlex.quote(sys.executable)}

    def copy(self, fixture, name):
        source, copy = FIXTURES / fixture, self.folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)

    def case(self, name="my_case"):
        return CaseFolder(self.folder / name)

    def program(self, name, script):
        (self.folder / "bin").mkdir(exist_ok=True)
        (self.folder / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def run(self, line):
        for written, stand_in in self.instead.items():
            line = line.replace(written, stand_in)
        command = ["bash", "-c", line]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, input="y\n", capture_output=True, text=True
        )
        said = self.said = f"$ {line}\n{done.stdout}{done.stderr}"
        if re.match(_DIAGNOSES, line):
            status = {"red": [1], "green": [0]}.get("".join(re.findall("# (red|green)", line)))
            assert done.returncode in (status or [0, 1]), said
            assert re.search("Report: |Page: |报告：|页面：|--json", said), said
        else:
            assert done.returncode == 0, said

    def verdict(self, case="my_case"):
        return json.loads((self.folder / case / "result.json").read_bytes())["verdict"]


def scene(words, *marks):
    """For the blocks that hold `words`. What follows its `yield` judges their outcome."""

    def register(function):
        SCENES[words] = function, marks
        return function

    return register


def walkthrough(skill):
    """For docs/<skill>-walkthrough.md and its Chinese twin, whose blocks run in one shell."""

    def register(function):
        WALKTHROUGHS[skill] = function
        return function

    return register
