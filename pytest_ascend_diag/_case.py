"""A case as its skill sees it, in a run or in a notebook."""

from __future__ import annotations

import functools
import shutil
import traceback
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from ._files.inventory import Inventory
from ._files.validation import read_mapping, validated, without_blanks
from ._files.writing import new_staging_folder
from ._model.checks import Settings
from ._workers import Workers

T = TypeVar("T")
CASE_FILE = "case.yaml"


class OpenCase:
    """`folder` holds case.yaml."""

    def __init__(
        self,
        folder: Path,
        model: type[Settings] = Settings,
        state_dir: Path | None = None,
        output_dir: Path | None = None,
    ) -> None:
        self.folder = folder
        self.output_dir = output_dir or folder
        self.state_dir = state_dir or self.output_dir
        self._model = model
        # Keys from the command line. With them, the case needs no case.yaml.
        self._given: Mapping[str, Any] = {}
        self._workers = Workers()
        self._staged: list[Path] = []
        self._loaded: dict[Callable[[Any], Any], tuple[Any, Exception | None]] = {}

    @property
    def settings(self) -> Settings:
        """case.yaml, as the skill's settings model."""
        return self.load(_settings)

    @functools.cached_property
    def evidence(self) -> Inventory:
        """Where readers get their files."""
        # A plugin's own settings may give this key another meaning.
        is_ours = self._model.model_fields["waive"].annotation == tuple[str, ...]
        waived = self.settings.waive if is_ours else ()
        return Inventory(self.folder, waived, (self.output_dir, self.state_dir))

    def load(self, loader: Callable[[Any], T]) -> T:
        """`loader(case)`, computed once and shared by the checks of this case."""
        if loader not in self._loaded:
            try:
                self._loaded[loader] = loader(self), None
            except Exception as failure:
                # Its frames would keep what was read so far.
                traceback.clear_frames(failure.__traceback__)
                self._loaded[loader] = None, failure
        value, error = self._loaded[loader]
        if error is not None:
            raise error
        return cast(T, value)

    def staging_folder(self) -> Path:
        """For files too large for a view. Give it as `attachments`, and they join the output."""
        self._staged.append(new_staging_folder(self.output_dir))
        return self._staged[-1]

    def _offered(self, what: str) -> list[Any]:
        """What plugins return from the hook `pytest_ascend_diag_<what>`."""
        return []

    def _release(self, handed_over: Collection[str | None] = ()) -> None:
        self._loaded.clear()
        if evidence := vars(self).pop("evidence", None):
            evidence._release()
        for folder in self._staged:
            if str(folder) not in handed_over:
                shutil.rmtree(folder, ignore_errors=True)


def opened(case: OpenCase | Path | str, model: type[Settings]) -> OpenCase:
    """A check passes its case, and a notebook a case's folder."""
    return case if isinstance(case, OpenCase) else OpenCase(Path(case).absolute(), model)


def case_file_content(case: OpenCase) -> dict[Any, Any]:
    path = case.folder / CASE_FILE
    written = read_mapping(path) if path.exists() or not case._given else {}
    return without_blanks({**written, **case._given})


def _settings(case: OpenCase) -> Settings:
    return validated(case._model, case.load(case_file_content), case.folder / CASE_FILE)
