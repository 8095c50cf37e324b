"""Writes the folder that replays one call. The script is fixed text, and the call is data."""

from __future__ import annotations

import json
import math
import secrets
import shutil
import tempfile
from collections.abc import Iterable
from importlib import resources
from pathlib import Path, PureWindowsPath
from typing import Any

from ...._files.structured import read_json
from ...._model.errors import InputError
from ...._model.text import say
from ..._analysis.suspects import Suspect
from ..._readers.tensors import load_tensor

FOLDER = Path("experiments", "replay")
SCRIPT, CALL, RESULT, LOG = "replay.py", "call.json", "result.json", "replay.log"
CALL_SCHEMA = "ascend_diag.call.v1"
_FAMILIES = ("Functional.", "Torch.", "Tensor.", "NPU.")
_PLAIN = ("bool", "int", "float", "str", "slice", "ellipsis")
_OF_TORCH = ("torch.dtype", "torch.Size", "torch.device")
_DUMP_AGAIN = say("Dump that call's tensors, and diagnose again.")


def is_replayable(found: Suspect) -> bool:
    return found.blames_the_call and found.key.startswith(_FAMILIES)


def write_replay(folder: Path, found: Suspect, route: str, dumps: Iterable[Path]) -> bool:
    """From the first of `dumps` that has the call's tensors; False if none has."""
    for dump in dumps:
        records = _records(dump)
        if not all(_has_tensors(records.get(key)) for key in (found.forward_key, found.key)):
            continue
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".replay-", dir=folder.parent) as scratch:
            staged = Path(scratch, "replay")
            (staged / "tensors").mkdir(parents=True)
            try:
                call = _Describer(staged, dump).call(records, found) | {"route": route}
            except (AttributeError, IndexError, KeyError, TypeError) as error:
                problem = say("not laid out as msprobe writes it ({reason}).", reason=repr(error))
                raise InputError(dump, problem, _DUMP_AGAIN, key=found.key) from error
            (staged / CALL).write_text(json.dumps(call, indent=1) + "\n")
            script = resources.files(__name__.rpartition(".")[0]) / "script.py"
            (staged / SCRIPT).write_bytes(script.read_bytes())
            # A result that was brought back stays; it names the call that it belongs to.
            if (folder / RESULT).is_file():
                shutil.copyfile(folder / RESULT, staged / RESULT)
            if folder.exists():
                kept = folder.with_name(f"replay-edited-{secrets.token_hex(4)}")
                folder.rename(kept if _is_edited(folder, staged) else Path(scratch, "earlier"))
            staged.rename(folder)
        return True
    return False


def _is_edited(folder: Path, fresh: Path) -> bool:
    """Then it is someone's work: never run, and never thrown away."""
    names = {path.name for path in folder.glob("*")} - {CALL, RESULT, LOG, "tensors"}
    script = folder / SCRIPT
    same = script.is_file() and script.read_bytes() == (fresh / SCRIPT).read_bytes()
    return not (same and names == {SCRIPT})


def _records(dump: Path) -> dict[str, Any]:
    content = read_json(dump) if dump.name == "dump.json" else None
    records = content.get("data") if isinstance(content, dict) else None
    return records if isinstance(records, dict) else {}


def _has_tensors(record: Any) -> bool:
    return '"data_name"' in json.dumps(record).replace('"data_name": "-1"', "")


class _Describer:
    def __init__(self, folder: Path, dump: Path) -> None:
        self.folder, self.dump, self.count = folder, dump, 0

    def call(self, records: dict[str, Any], found: Suspect) -> dict[str, Any]:
        forward, record = records[found.forward_key], records[found.key]
        backward = found.key != found.forward_key
        recorded = {"target": self.outputs(record, self.dump)}
        if found.other_file and (other := _records(found.other_file).get(found.other_key or "")):
            recorded["other"] = self.outputs(other, found.other_file)
        dtypes = [t["dtype"] for t in record["output"] if t and "float" in t.get("dtype", "")]
        return {
            "schema": CALL_SCHEMA,
            "api": found.forward_key.rsplit(".", 2)[0],
            "place": {"step": found.step, "rank": found.rank, "key": found.key},
            "dtype": next(iter(dtypes), "torch.float32"),
            "args": self.value(forward["input_args"]),
            "kwargs": {name: self.value(v) for name, v in forward["input_kwargs"].items()},
            "gradient": self.value(record["input"][0]) if backward else None,
            "recorded": recorded,
        }

    def outputs(self, record: dict[str, Any], dump: Path) -> list[Any]:
        found: list[Any] = []
        for item in record["output"]:
            norm = item.get("Norm") if isinstance(item, dict) else None
            if isinstance(item, dict) and _has_tensors(item):
                found.append(self.tensor(item, dump))
            elif isinstance(norm, float) and math.isfinite(norm):
                found.append({"shape": item["shape"], "norm": norm})
            else:
                found.append(None)
        return found

    def value(self, item: Any) -> Any:
        if isinstance(item, list):
            return [self.value(part) for part in item]
        if item is None or _has_tensors(item):
            return item and self.tensor(item, self.dump)
        if item.get("type") not in (*_PLAIN, *_OF_TORCH):
            problem = say("an argument of type `{type}` was not saved.", type=item.get("type", "?"))
            raise InputError(self.dump, problem, say("Test this call in the whole model instead."))
        return {"type": item["type"], "value": item["value"]}

    def tensor(self, item: dict[str, Any], dump: Path) -> dict[str, Any]:
        """Through our own reader, so that the script unpickles nothing."""
        import numpy as np

        name = PureWindowsPath(item["data_name"]).name
        values = load_tensor(dump.parent / "dump_tensor_data" / name)
        if values.dtype.isbuiltin != 1:  # bfloat16 and fp8
            values = values.astype(np.float32)
        self.count += 1
        file = f"{self.count}.npy"
        np.save(self.folder / "tensors" / file, values.copy())
        return {"file": file, "dtype": item["dtype"], "requires_grad": item.get("requires_grad")}
