"""Python stacks: whose code a frame is, and which frames only pass a call on."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from .._knowledge.projects import BY_PACKAGE
from .._readers.lines import Line

USER, PYTHON = "user", "python"
_FRAME = re.compile(r'File "([^"]{1,500})", line (\d{1,9})(?:,? in (\S{1,200}))?')
_KNOWN = {*BY_PACKAGE, "torch", "atb_llm", "mindie_llm", "mindspeed_mm", "transformers_modules"}
_STANDARD = re.compile(r"(?i)(?:^|/)lib(?:64)?/(?:python[\d.]*/)?(\w+)")
# They call what they were given, or raise again what a worker raised.
_DISPATCHER = re.compile(
    r"torch/(?:_ops|_tensor|_compile|_jit_internal|functional|overrides|serialization|library"
    r"|_utils|cuda/__init__|utils/(?:_contextlib|_device|_stats|checkpoint|backend_registration)"
    r"|distributed/(?:c10d_logger|distributed_c10d)|_dynamo/(?:eval_frame|external_utils))\.py"
    r"|torch/(?:nn|autograd|amp|fx|_library|_functorch|_subclasses|distributed/elastic)/"
    r"|torch_npu/(?:contrib/transfer_to_npu|utils/(?:_?module|tensor_methods|storage)"
    r"|npu/(?:utils|streams|graphs))\.py"
    r"|ray/(?:_private/(?:worker|auto_init_hook|client_mode_hook)\.py|util/tracing/)"
    r"|triton/runtime/(?:jit|autotuner)\.py|pydantic/|typing_extensions\.py|uvloop/|wrapt/"
    r"|decorator\.py|six\.py|pkg_resources/|importlib_metadata/"
)


@dataclass(frozen=True)
class Frame:
    # An import name, `user`, or `python` for the standard library and generated code.
    package: str
    # From the package's folder on; of the user's own code, the file's name.
    file: str
    number: int
    function: str
    line: Line

    @property
    def passes_on(self) -> bool:
        is_lookup = self.function in ("__getattr__", "__getattribute__") and self.package != USER
        dispatches = self.function != "<module>" and bool(_DISPATCHER.match(self.file))
        return is_lookup or dispatches or self.package == PYTHON


def frame_of(line: Line) -> Frame | None:
    if line.kind != "frame" or not (found := _FRAME.search(line.message)):
        return None
    package, file = _package_of(found[1].replace("\\", "/"))
    return Frame(package, file, int(found[2]), found[3] or "", line)


def responsible(frames: Sequence[Frame]) -> Frame | None:
    """The innermost frame that does more than pass a call on."""
    inner_first = list(reversed(frames))
    return next(
        (f for f in inner_first if not f.passes_on),
        next((f for f in inner_first if f.package != PYTHON), None),
    )


def _package_of(path: str) -> tuple[str, str]:
    parts = path.split("/")
    if path in ("<stdin>", "<string>") or path.startswith("<ipython"):
        return USER, path
    if path.startswith("<") or re.search(r"torchinductor_|torch_compile_cache", path):
        return PYTHON, parts[-1]
    installed = [i + 1 for i, part in enumerate(parts[:-1]) if part.endswith("-packages")]
    if installed:
        start = installed[-1] + parts[installed[-1]].endswith(".egg")
    elif (standard := _STANDARD.search(path)) and standard[1] in sys.stdlib_module_names:
        return PYTHON, path[standard.start(1) :]
    elif (start := _start_in_checkout(parts)) < 0:
        return (PYTHON if parts[-2:-1] == ["bin"] else USER), parts[-1]
    below = parts[start:] or parts[-1:]
    return below[0].removesuffix(".py"), "/".join(below)


def _start_in_checkout(parts: list[str]) -> int:
    """A package is named like its checkout, as in `LLaMA-Factory/src/llamafactory`."""
    folders = [(i, part) for i, part in enumerate(parts[:-1]) if part not in ("src", "python")]
    for (_, checkout), (index, name) in itertools.pairwise(folders):
        outer, inner = (re.sub(r"[^a-z]", "", word.lower()) for word in (checkout, name))
        alike = inner in outer if name in _KNOWN else inner == outer
        if inner and alike and name.isidentifier() and name.islower():
            return index + (parts[index + 1] == name)
    # A checkout's own scripts lie outside its package.
    scripts = {"examples", "tests", "scripts", "recipe"}
    known = (i for i, name in folders if name in _KNOWN and parts[i + 1] not in scripts)
    return next(known, -1)
