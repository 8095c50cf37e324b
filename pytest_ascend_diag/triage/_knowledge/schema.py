"""The format of a knowledge file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    model_validator,
)

from ..._ascend.versions import in_range
from ..._files.patterns import check_pattern
from ..._model.keys import Keys, Texts, listed
from ..._model.text import Text, say
from .._settings import LONGEST_ID, Category

FORMAT: Literal["ascend_diag.knowledge.v1"] = "ascend_diag.knowledge.v1"
THRESHOLD = re.compile(r"(\w+) *(<=|>=|==|!=|<|>) *(-?\d+\.?\d*)")
# A validation with this context trusts the signals, and so need not compile a thousand patterns.
TRUSTED = object()
# Where a branch looks for entries. A framework's side is `training` or `inference`.
NAMESPACES = ("<side>/<detected_framework>", "common")
_SENTENCE_END = re.compile(r"`[^`]*`|[.?](?= )|。")
_LINE_COLUMNS = 135
Severity = Literal["benign", "service-affecting", "data-loss-risk"]
FixType = Literal["env-var", "config-change", "install", "code-patch", "pending-investigation"]
Restart = Literal["may_help", "exclude_node", "will_fail_again", "unknown"]
Data = Literal["errors", "traceback", "plog", "ranks", "versions", "steps", "dump", "profile"]
Pattern = Annotated[str, AfterValidator(check_pattern)]
Id = Annotated[str, Field(pattern=r"^[\w.-]+$", max_length=LONGEST_ID)]


class Words(Keys):
    """Prose in both languages, with `code` spans. A plain string serves for both."""

    en: str
    zh: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: Any) -> Any:
        return {"en": value} if isinstance(value, str) else value

    def text(self, groups: Mapping[str, str] | None = None) -> Text:
        """`{name}` stands for what the signature's group of that name matched."""
        # The catalogue "translates" this template into the other field.
        both = {"en": _spans(self.en, groups), "zh": _spans(self.zh or self.en, groups)}
        return Text(template="{en}", values=dict(both))

    def opening(self, groups: Mapping[str, str] | None = None) -> Text:
        """The first sentence, and those after it that still fit on a line of the terminal."""
        short = Words(en=_opening(self.en, groups), zh=self.zh and _opening(self.zh, groups))
        return short.text(groups)


def _opening(prose: str, groups: Mapping[str, str] | None) -> str:
    ends = [found.end() for found in _SENTENCE_END.finditer(prose) if found[0][0] != "`"]
    first, *longer = (prose[:end] for end in [*ends, len(prose)])
    fitting = [part for part in longer if _columns(_spans(part, groups)) <= _LINE_COLUMNS]
    return fitting[-1] if fitting else first


def _columns(text: Text) -> int:
    return sum(1 if character.isascii() else 2 for character in str(text))


def _spans(prose: str, groups: Mapping[str, str] | None) -> Text:
    parts = prose.strip().split("`") if prose.count("`") % 2 == 0 else [prose]
    values = {
        f"p{index}": re.sub(r"\{(\w+)\}", lambda name: (groups or {}).get(name[1], name[0]), part)
        for index, part in enumerate(parts)
    }
    template = "`".join(f"{{{name}}}" for name in values)
    return say(template, **values)


class Signal(Keys):
    """One test of the evidence, written `kind: value`. A plain string is an `error`."""

    kind: Literal[
        "error", "raised_in", "log", "symptom", "said", "metric", "version", "framework", "platform"
    ]
    value: str

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        if isinstance(value, dict) and len(value) == 1:
            return dict(zip(("kind", "value"), next(iter(value.items())), strict=True))
        return {"kind": "error", "value": value} if isinstance(value, str | int) else value

    @model_validator(mode="after")
    def _usable(self, info: ValidationInfo) -> Signal:
        if info.context is TRUSTED:
            return self
        if self.kind == "metric" and not THRESHOLD.fullmatch(self.value):
            raise ValueError(say("write a metric as in `idle_share > 0.3`"))
        if self.kind == "version" and in_range("1.0", self.value.partition(" ")[2]) is None:
            raise ValueError(say("write a version as in `torch <2.5.1`"))
        if self.pattern:
            check_pattern(self.pattern)
        return self

    @property
    def metric(self) -> str | None:
        """The name of the metric that it tests."""
        return THRESHOLD.findall(self.value)[0][0] if self.kind == "metric" else None

    @property
    def pattern(self) -> str | None:
        if self.kind in ("symptom", "said"):
            return f"(?i){self.value}"
        return self.value if self.kind in ("error", "raised_in", "log") else None


# All signals of one alternative must hold, and one alternative is enough.
Alternative = Annotated[tuple[Signal, ...], BeforeValidator(listed), Field(min_length=1)]
Alternatives = Annotated[tuple[Alternative, ...], BeforeValidator(listed)]


def signals_in(*tests: Iterable[Alternative]) -> list[Signal]:
    return [signal for test in tests for alternative in test for signal in alternative]


class Step(Keys):
    """A condition of the diagnosis. The evidence settles it, or `answers` does under its id."""

    id: Id
    ask: Words
    confirm: Alternatives = ()
    refute: Alternatives = ()
    # With this, `id` names a variable, and its value is compared.
    expected: str | None = None
    # Unsettled, a needed step keeps its entry from being a hit. Any other is a premise.
    needed: bool = True
    # About control or scheduling: such a question halves the search, so it goes first.
    control: bool = False
    fix_on_mismatch: Words | None = None
    rollback: Words | None = None

    @property
    def assignment(self) -> str:
        return (
            rf"^\s*(?:export |declare -x )?{re.escape(self.id)} ?[=:] ?[\"']?(?P<value>[^\s\"']+)"
        )


class Sample(Keys):
    """Evidence on which its entry must be the hit. A plain string is the log."""

    log: str = ""
    symptom: str | None = None
    versions: dict[str, str] = {}
    answers: dict[str, bool | str] = {}
    metrics: dict[str, float] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: Any) -> Any:
        return {"log": value} if isinstance(value, str) else value


class Entry(Keys):
    id: Id
    category: Category = "interrupt"
    namespace: str = "common"
    # Where several entries fit, the narrowest wins.
    breadth: Literal["exact", "family", "broad"] = "family"
    # It names a kind of failure that has many causes, such as a timeout.
    general: bool = False
    primary: Alternatives = ()
    fallback: Alternatives = ()
    unless: Alternatives = ()
    diagnosis: tuple[Step, ...] = ()
    versions: dict[str, Texts] = {}
    platforms: Texts = ()
    cause: Words
    mechanism: Words | None = None
    fix: Words
    fix_type: FixType = "config-change"
    plan_b: Words | None = None
    rollback: Words | None = None
    verify: Words | None = None
    side_effects: Texts = ("requires-restart",)
    severity: Severity = "service-affecting"
    # Without it, a firm hit that has a definite fix will fail again.
    restart: Restart | None = None
    confidence: float = Field(0.75, ge=0, le=1)
    hits: int = Field(0, ge=0)
    misdiagnoses: int = Field(0, ge=0)
    references: Texts = ()
    sources: Texts = ()
    source_ref: dict[str, str] = {}
    sample: Sample | None = None

    def signals(self) -> Iterator[Signal]:
        yield from signals_in(self.primary, self.fallback, self.unless)
        for step in self.diagnosis:
            yield from signals_in(step.confirm, step.refute)


class FlowStep(Keys):
    action: Words
    # The data that it takes. A step that names none is for a person.
    needs: Data | None = None
    check: Alternatives = ()
    # What follows if the check holds.
    then: Words | None = None
    # The step is left out for a job that shows this.
    unless: Alternatives = ()


class Reference(Keys):
    id: Id
    type: str = "software-fact"
    status: str = "active"
    categories: Annotated[tuple[Category, ...], BeforeValidator(listed)] = ()
    summary: Words
    # A methodology is made for evidence that shows this, and cannot be followed without `premise`.
    # Steps to collect data are given only for such evidence.
    when: Alternatives = ()
    unless: Alternatives = ()
    premise: Data | None = None
    flow: tuple[FlowStep, ...] = ()
    sources: Texts = ()


class Feature(Keys):
    """Something optional that can be switched off, to see whether a symptom goes with it."""

    id: Id
    name: Words
    shown_by: Alternatives
    # Words of a symptom that put it first.
    symptom: Pattern | None = None
    # By framework, or under `any`.
    switches: dict[str, Words]


class Branch(Keys):
    """`none` is for the words of someone who reports no trouble."""

    id: Id
    category: Category | Literal["none"]
    symptoms: tuple[Pattern, ...]
    search_namespaces: Texts = NAMESPACES


class Gate(Keys):
    """What to ask, and which references to give, when measurements are lacking."""

    category: Category
    question: Words | None = None
    has_data: Texts = ()
    no_data: Texts = ()
    caveats: Texts = ()


class Code(Keys):
    codes: Texts
    meaning: Words
    # A wrapper says nothing of the cause; a victim waited for a peer; an ambiguous code has many.
    role: Literal["cause", "wrapper", "victim", "ambiguous"] = "cause"
    see: Texts = ()


class Matrix(Keys):
    """For each version or range of `component`, the versions that it was released with."""

    component: str
    rows: dict[str, dict[str, Texts]]
    sources: Texts = ()


class LineLists(Keys):
    harmless: tuple[Pattern, ...] = ()
    waiting: tuple[Pattern, ...] = ()
    consequence: tuple[Pattern, ...] = ()
    teardown: tuple[Pattern, ...] = ()


class KnowledgeFile(Keys):
    format: Literal["ascend_diag.knowledge.v1"] = Field(FORMAT, alias="schema")
    entries: tuple[Entry, ...] = ()
    references: tuple[Reference, ...] = ()
    branches: tuple[Branch, ...] = ()
    gates: tuple[Gate, ...] = ()
    features: tuple[Feature, ...] = ()
    codes: tuple[Code, ...] = ()
    matrices: tuple[Matrix, ...] = ()
    lines: LineLists = LineLists()
