"""Finds the sentences that matter in what the user and the agent said."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from .._readers.events import Event
from . import cues
from .history import Remark

_SENTENCE = re.compile(r"(?:[^.!?。！？\n]+|[.!?](?=\w))+[.!?。！？]?")  # noqa: RUF001
# Pasted code, logs and quotations are not the speaker's words.
_PASTED = re.compile(r"```[\s\S]*?(```|$)|^(>|\s{4}|Traceback|[\w.]*Error\b).*", re.M)
_LONGEST_SENTENCE = 400
_HUMAN_CHARS, _AGENT_CHARS = 1500, 4000
# Each cue of cues.REMARKS needs one of its words here. Most sentences have none, and looking for
# a word is far quicker than the cue.
_TRIGGERS = {
    name: re.compile(words)
    for name, words in {
        "own_mistake": r"my |mine|i (?!will|am|need)|typo|test's|bug in|doc|page|我|误|错|反|文档",
        "wrong_result": (
            r"wrong|incorrect|garbage|nan|off|shifted|silent|bug|broken|ignores|differ|disagree|match|should|actually|instead"
            r"|rather|effect|[不错误异反默实悄算效]"
        ),
        "docs_wrong": r"doc|page|table|文档",
        "docs_gap": r"doc|page|table|explained|described|specified|n't|not|never|文档|手册|参数表",
        "no_docs": r"doc|page|table|文档",
        "no_example": r"ample|例",
        "example_fails": r"ample|snippet|例",
        "misleading": r"misle|herring|wrong|real|actual|true|误导|带偏|实|真",
        "real_cause": r"real|actual|true|真",
        "unrelated": r"nothing|unrelated|not |never|fine|already|关|不是|不在|本来",
        "no_result": r"none|nothing|empty|空",
        "boundary": r"empty|zero|0-d|huge|large| case|空|0|大|边界",
        "no_output": r"nothing|output|没",
    }.items()
}


def remark_with(cue: cues.Cue, event: Event) -> Remark | None:
    """A short message whole, or else the sentence that holds the cue."""
    words = _PASTED.sub("", event.text[:_HUMAN_CHARS])
    if not cue.search(words):
        return None
    if len(event.text) <= _LONGEST_SENTENCE:
        return Remark(event, event.text.strip())
    sentence = next(filter(cue.search, _sentences(words)), event.text[:_LONGEST_SENTENCE])
    return Remark(event, sentence)


def remarks(event: Event) -> Iterator[tuple[str, Remark]]:
    """Each sentence that holds a cue, with the cue's name."""
    for sentence in _sentences(_PASTED.sub("", event.text[:_AGENT_CHARS])):
        for name in _cues_in(cues.numbers_alike(sentence)):
            yield name, Remark(event, sentence)


@functools.lru_cache(maxsize=4096)
def _cues_in(sentence: str) -> list[str]:
    lowered = sentence.lower()
    likely = (name for name, trigger in _TRIGGERS.items() if trigger.search(lowered))
    return [name for name in likely if _asserts(sentence, name)]


def _asserts(sentence: str, name: str) -> bool:
    if not cues.REMARKS[name].search(sentence) or cues.HYPOTHESIS.search(sentence):
        return False
    return not (name in cues.TAKEN_BACK and cues.TAKEN_BACK[name].search(sentence))


def _sentences(words: str) -> list[str]:
    return [sentence.strip()[:_LONGEST_SENTENCE] for sentence in _SENTENCE.findall(words)]
