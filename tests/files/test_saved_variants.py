"""A known case keeps its verdict however its text files were saved, wherever it lies."""

import shutil

import pytest

from pytest_ascend_diag._runner import known
from pytest_ascend_diag._runner.case import Case
from pytest_ascend_diag._runner.outcomes import run_check

from ..bundled import FIXTURES
from ..cases import registry

CASES = (
    "precision_diagnosis/nan_on_one_rank",
    "perf/decode_with_slow_layer",
    "triage/memory_fault_in_plog",
    "fracture/broken_promise",
)
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16 crlf": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gbk": lambda text: text.encode("gb18030"),
    "blank lines": lambda text: f"\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", CASES)
def test_the_verdict_holds(name, saved, tmp_path):
    folder = shutil.copytree(FIXTURES / name, tmp_path / "客户 数据" / "用例 1")
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        comment = "# 来自客户\n" * (path.suffix == ".yaml")
        text = comment + path.read_text("utf-8")
        if path.suffix == ".log":
            text = "".join(f"\x1b[32m{line}\x1b[0m\n" for line in text.splitlines())
        path.write_bytes(SAVED[saved](text))
    result = run_check(known.REGRESSION, Case(folder, registry(), tmp_path, tmp_path)).result
    assert result.status == "passed", result.findings
