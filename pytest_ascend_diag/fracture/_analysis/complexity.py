"""How many torch calls a golden function makes. Its code is counted, never run."""

from __future__ import annotations

import functools
import posixpath
import re

_GOLDEN = re.compile(r"golden", re.I)
_FUNCTION = re.compile(r"^([ \t]*)def (\w+)\(.*(?:\n(?:\1[ \t)].*|[ \t]*$))*", re.M)
_NOT_CODE = re.compile(r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"[^"\n]*"|'[^'\n]*'|#.*''')
_CALL = re.compile(r"(?<![\w.])(?:torch(?:\.\w+)*|F)\.([a-z]\w*)\s*\(")
_NOT_AN_OPERATION = re.compile(
    r"(zeros|ones|empty|full|rand|randn|randint)(_like)?|(as_)?tensor|from_numpy|arange|linspace|eye"
    r"|device|[fi]info|manual_seed|no_grad|inference_mode|is_\w+|set_\w+|get_\w+"
)
_AFFIXES = re.compile(r"^(golden|test|torch)_|_(golden|impl|ref|reference|test|kernel|op)$")


def operator_name(stem: str) -> str:
    """`softmax` for `test_softmax`, `softmax_impl` and `softmax_golden`."""
    return _AFFIXES.sub("", stem)


@functools.lru_cache(maxsize=4096)
def operator_of_file(path: str) -> str:
    return operator_name(posixpath.splitext(posixpath.basename(path))[0])


def golden_calls(stem: str, code: str) -> dict[str, int]:
    """The count for each operator that the file `stem` has a golden function for."""
    functions = {found[2]: found[0] for found in _FUNCTION.finditer(_NOT_CODE.sub('""', code))}
    golden = [name for name in functions if _GOLDEN.search(name)]
    if not golden and _GOLDEN.search(stem):
        golden = [name for name in functions if not name.startswith(("test", "main", "_"))]
    counts: dict[str, int] = {}
    for name in (name for name in golden if not name.startswith("test")):
        calls = _CALL.findall(functions[name])
        count = sum(not _NOT_AN_OPERATION.fullmatch(call) for call in calls)
        for operator in {operator_name(name), operator_name(stem)} - {"golden"} or {""}:
            counts[operator] = max(count, counts.get(operator, 0))
    return counts
