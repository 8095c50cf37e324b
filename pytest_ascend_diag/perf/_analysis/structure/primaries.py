"""Where each component's primary sample recurs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from ...._model.text import say
from ..._readers.kernels import Kernel
from .model import StructureWarning
from .samples import Pattern
from .windows import SAME_SHAPES, Slider, Window


class Primaries:
    """Looks on the sample's own stream, and further only while instances are missing."""

    def __init__(self, slider: Slider, samples: dict[str, Pattern], declared: Counter[str]) -> None:
        self._samples, self._declared = samples, declared
        self._alike = {name: slider.windows(sample) for name, sample in samples.items()}
        self.found = {
            name: [w for w in self._alike[name] if w.stream == sample.stream and _same_shapes(w)]
            for name, sample in samples.items()
        }
        # A graph may run its next phase on new streams, or with another number of tokens.
        self._widen(_same_shapes, only_to_complete=False)
        mains = {window.stream for windows in self.found.values() for window in windows}
        self._widen(lambda window: window.stream in mains, only_to_complete=True)
        self._widen(lambda _: True, only_to_complete=True)

    def drop_recomputed(self, backward: set[Kernel]) -> None:
        for name, windows in self.found.items():
            forward = [window for window in windows if window.kernels[0] not in backward]
            if len(forward) == self._declared[name]:
                self.found[name] = forward

    def warnings(self) -> Iterator[StructureWarning]:
        for name, sample in self._samples.items():
            values = {"component": name, "stream": sample.stream}
            if other_shapes := sum(not _same_shapes(window) for window in self.found[name]):
                text = say(
                    "{count} instances of `{component}` have its kernels, but other shapes.",
                    count=other_shapes,
                    component=name,
                )
                yield StructureWarning("low_shape_confidence", text, values)
            elif self._alike[name] and not self.found[name]:
                text = say(
                    "Stream {stream} has the kernels of `{component}`, but not their shapes.",
                    **values,
                )
                yield StructureWarning("stream_shape_mismatch", text, values)
            elif not self.found[name]:
                text = say(
                    "The sample of `{component}` matches nothing on stream {stream}. It must list "
                    "consecutive kernels of that stream; its kernels are on: {actual}.",
                    actual=sample.found_on,
                    **values,
                )
                yield StructureWarning("primary_stream_missing", text, values)

    def _widen(self, admits: Callable[[Window], bool], *, only_to_complete: bool) -> None:
        for name, windows in self.found.items():
            missing = self._declared[name] - len(windows)
            taken = {k for found in self.found.values() for w in found for k in w.kernels}
            more = [w for w in self._alike[name] if admits(w) and taken.isdisjoint(w.kernels)]
            if (windows and len(more) == missing) if only_to_complete else missing > 0:
                windows += more


def _same_shapes(window: Window) -> bool:
    return window.shapes >= SAME_SHAPES
