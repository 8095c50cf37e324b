"""The informative lines of an error's block, without the words that stand in every such block."""

from __future__ import annotations

import itertools
import re

from .._readers.lines import quotable, without_advice

_OPERATORS = [
    re.compile(pattern)
    for pattern in (
        r"fault kernel_name=([A-Za-z]\w{1,60}?)(?:_[0-9a-f]{16}|\W|$)",
        r"call (aclnn\w+?)(?:GetWorkspaceSize)? failed",
        r"operator name is (\w+)",
        r"OPS function error: (\w+),",
        r"\[operator < (\w+) > error\]",
        r"(?i:op_?name|op_?type)[:=] ?\[?([A-Za-z]\w+)|\b[Oo]p ?\[([A-Za-z]\w+)\]",
        r"\b(aclnn[A-Z]\w+|[A-Z]\w+Operation)\b",
        r"'((?:aten|npu|_C\w*|torchvision)::[\w.]+)'",
    )
]
_NOISE = re.compile(
    r"\[(?:FUNC|FILE|LINE|THREAD):[^\]]{0,200}\]|\[PID: ?\d+\]|\[\d\d:\d\d:\d\d\]"
    r"|\d{4}-\d\d-\d\d-\d\d:[\d:.]+|\(at /\S+\)|\[ERROR\] .{0,30}\(PID:.{0,120}?(?=E[A-Z\d]\d{4}|$)"
    r"|(?<!\S)\[?[^\s\[]{0,200}\.(?:cpp|cc|h|ts):\d+\]?:?|\(function \w+\)|\(?Please ask .*"
    r"|The Inner error is reported as above\.|The process exits for this inner error, and"
    r"|(?:NPU|OPS) function error:|AclNN_\w+_Error(?=\()|, detail:(?:E\w9999: Inner Error!?)?"
    r"|dump info: .*|fixp_error0 info.*|The extend info: errcode:\([^)]*\) errorStr:|\[Error\]:"
    r"|^[\w.:]{1,200}:\d+ - |The error from device\([^)]*\), serial number is \d+,"
    r"|Rectify the fault .*|For details.*|If reserved memory is >> .*|\(E[A-Z\d]9999\):"
    r"|^E[A-Z\d]9999:?|^\[ASSERT\] (?:\[[^\]]*\])*|\[repeated \d+x across cluster\].*"
)
# They stand in every block of their kind.
_BOILERPLATE = re.compile(
    r"Inner Error|TraceBack \(most|ASCEND_LAUNCH_BLOCKING|\bERR\d{5}|^\W*$|-{10}"
    r"|Internal error!|Rectify the fault|\[AIC_INFO\]|^[\w.]+:\s*$"
    r"|^\s*(?:Possible Cause|Solution|Exception raised from|frame #|\d\. |hint:|note:|help:)"
    r"|HYDRA_FULL_ERROR|TORCH_LOGS|TORCHDYNAMO_VERBOSE|For further information|rtGetDevMsg"
    r"|for more information|The conflict is caused by|To fix this|exit code: \d|lines? of output"
    r"|Check Nnopbase|Error executing job|^\s*raise "
    r"|No matching distribution|ResolutionImpossible|subprocess-exited|did not run successfully"
)
FROM_CANN = re.compile(
    r"\bE[A-Z\d]\d{4}\b|\[FUNC:|ERR0[012][12]00|(?:NPU|OPS|HCCL) function error|\baclnn[A-Z]"
    r"|Inner error is reported|\b(?:ACL|acl|HCCL) .{0,40}error|error code(?: is)?[ :]+[1-5]\d{5}\b"
    r"|\[ASSERT\] "
)
_SPECIFIC_CODE = re.compile(r"\bE[A-Z\d](?!9999)\d{4}\b(?!.*rtGetDevMsg)")
CONSTRAINT = re.compile(
    r"(?i)\b(?:should|must|only|support\w*|unsupported|cannot|can ?not|can't|exceed\w*|expect\w*"
    r"|out of (?:range|memory)|(?:larger|greater|less|smaller) than|not (?:equal|match|found|in)"
    r"|but (?:got|is|get)|illegal|invalid|mismatch\w*|no such|not exist|depends on|requires?"
    r"|undefined|time[sd]? ?out|failed to (?:allocate|apply)|because|overflow|not allow\w*)\b"
)
# Words that stand in every error of their kind, and paths.
_NO_SEARCH_TERM = re.compile(
    r"call aclnn|error code is|operator name is|argument is invalid|execute failed|/"
)


def operator_in(text: str) -> str | None:
    found = next(filter(None, (pattern.search(text) for pattern in _OPERATORS)), None)
    return found and next(filter(None, found.groups()))[:80]


def key_lines(block: list[str]) -> list[str]:
    """The error, then the few lines of its block that add most to it."""
    error, *rest = block
    head = cleaned(error) or quotable(error)
    rest = [text for text in rest if not _BOILERPLATE.search(text)]
    from_cann = any(map(FROM_CANN.search, block))
    if from_cann:
        # CANN's first line is its innermost, and those below it are its callers.
        rest.sort(key=_vagueness)
    details = [text for text in map(cleaned, rest) if len(text) > 8 and text not in head]
    details = [text for text in details if head[-40:] not in text and not _BOILERPLATE.search(text)]
    details = list(dict.fromkeys(details))
    if details and re.search(r"^[\w.]+:$|working operator name is \w+$", head):
        # It only announces its block, unless it names another operator than the one at fault.
        best = sorted(details[:8], key=_vagueness)[:3]
        differs = operator_in(head) and (operator_in("\n".join(block)) or "") not in head
        return [*best[:2], head] if differs else best
    if head.endswith(":") or re.search("No solution found|Cannot install", head):
        return [head, *details[:3]]
    return [head, *(details if from_cann else list(filter(CONSTRAINT.search, details[:4])))[:2]]


def further_lines(block: list[str]) -> list[str]:
    """Below Python's own errors, only an indented line is surely part of the message."""
    rest = block[1:]
    if any(map(FROM_CANN.search, block)):
        rest = sorted((t for t in rest if FROM_CANN.search(t) or t[:1].isspace()), key=_vagueness)
    else:
        rest = list(itertools.takewhile(lambda text: text[:1].isspace(), rest))
    kept = [cleaned(text) for text in rest if not _BOILERPLATE.search(text)]
    return [text for text in dict.fromkeys(kept) if len(text) > 20][:6]


def _vagueness(text: str) -> int:
    """First the AI core's own report, then a constraint, then the rest, last what a code means."""
    if "errorStr:" in text or "[ASSERT]" in text:
        return 0
    if "[Error]:" in text:
        return 3
    states_a_limit = CONSTRAINT.search(text) and "execute failed" not in text
    return 1 if states_a_limit or _SPECIFIC_CODE.search(text) else 2


def cleaned(text: str) -> str:
    text = _NOISE.sub(" ", without_advice(text[:4000]))
    # CANN's own folders take the room of what follows them.
    text = re.sub(r"(?<!\S)\S{0,200}/(?:op_impl|tbe)/\S{0,200}/", "", text)
    text = re.sub(r"\s+", " ", text).strip(" |│├╰─▶\u00d7").rstrip(".,")
    return quotable(text).replace(" :", ":")


def fixed_part(message: str) -> str | None:
    """A phrase that is the same whenever this error is raised, to search for."""
    message = re.sub(r"^[\w.]+(Error|Exception): ", "", message)
    pieces = re.split(r"\B'[^']*'|\"[^\"]*\"|\[[^\]]*\]|(?<!\S)\S*[\d/*]\S*|[:;(),]|\. ", message)
    phrases = [piece.strip(" .…") for piece in pieces if not _NO_SEARCH_TERM.search(piece)]
    phrase = next((p for p in phrases if len(p) >= 20), max(phrases, key=len, default=""))
    if re.search(r"has no attribute|No module named|cannot import name|undefined symbol", message):
        return message.partition(" (/")[0][:100]
    return phrase[:100] if len(phrase) >= 15 else None
