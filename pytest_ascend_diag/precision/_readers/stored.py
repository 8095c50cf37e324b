"""The JSON files that this package writes, and reads back after they have travelled."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..._files.structured import read_json
from ..._files.writing import write_atomically
from ..._model.errors import InputError
from ..._model.text import say


class Stored(BaseModel):
    """A subclass declares `format`, with the alias `schema` and its version as the default."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json(by_alias=True, indent=1) + "\n")


File = TypeVar("File", bound=Stored)


def read_stored(model: type[File], path: Path) -> File:
    again = say("Copy the file again from where it was written.")
    content = read_json(path, remedy=again)
    found = content.get("schema") if isinstance(content, dict) else None
    if found and found != model.model_fields["format"].default:
        problem = say("format `{found}` is unknown to this release.", found=found)
        raise InputError(path, problem, say("Upgrade pytest-ascend-diag."), key="schema")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        mistake = error.errors()[0]
        where = ".".join(map(str, mistake["loc"])) or None
        problem = say("{reason}.", reason=mistake["msg"])
        raise InputError(path, problem, again, key=where) from error
