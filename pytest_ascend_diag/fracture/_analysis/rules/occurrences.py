"""What a rule proposes: one occurrence of a fracture, before it is merged with its like."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..._readers.events import Event
from ..history import Failure, Remark

Signal = Literal[
    "search_failed",
    "operation_failed",
    "repeated",
    "over_explored",
    "error_keywords",
    "user_intervened",
    "unfinished",
    "docs_problem",
    "type_or_parameter",
    "oscillation",
]
Reason = Literal["not_found", "not_followed", "not_read", "misspelt", "admitted", "hard_to_find"]


class Answer(NamedTuple):
    """What the second check found that would have prevented it."""

    reason: Reason
    # The document and its words; for `admitted`, only the agent's words.
    path: str = ""
    line: int = 0
    text: str = ""

    @property
    def blames_model(self) -> bool:
        """A reference file that the agent was never told of is not its fault."""
        return self.reason != "hard_to_find"


@dataclass(slots=True, eq=False)
class Occurrence:
    type: str
    entity: str | None
    signals: tuple[Signal, ...]
    # What shows it, in the order in which to quote it.
    shown_by: Sequence[Failure | Remark | Event]
    # The failure that it rests on. The second check asks whether the docs explain it.
    failure: Failure | None = None
    # Whether a stranger could repeat it from `shown_by`.
    complete: bool = True
    # What the wording and the second check need: missing parameters, searched words, other APIs.
    names: Sequence[str] = ()
    # Which of a type's forms it has, and the count that met a threshold.
    form: str = ""
    count: int = 0
    threshold: int = 0
    answer: Answer | None = None
