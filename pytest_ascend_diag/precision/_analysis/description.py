"""What the user's own description, in English or Chinese, says went wrong."""

from __future__ import annotations

import re
import unicodedata

_SIGNS = {
    "nonfinite": (
        r"(?<![a-z])(nans?|infs?|infinit[ey]|non-?finite|overflow\w*|e04)(?![a-z])" r"|溢出|非有限"
    ),
    "unrepeatable": (
        r"non-?determinis|not (determinis|reproducib|repeatab)|irreproducib|unrepeatab|\be08\b"
        r"|run[- ]to[- ]run|between (identical |repeated )?runs"
        r"|(repeat\w*|reruns?) (runs? )?(differ|give)"
        r"|不确定|非确定|确定性(问题|异常)|(两次|重复|多次|每次).{0,8}(不一致|不同|不一样)"
    ),
    "mismatch": (
        r"mismatch|misalign|diverg|deviat|differ|drift"
        r"|(not|n't) (match|align)|(higher|lower|worse|slower) than"
        r"|\be0[12]\b|对不齐|不对齐|不齐|偏差|不一致|偏高|偏低|比.{0,8}(高|低|差|慢)"
    ),
    "stall": (
        r"(not|n't|never|stop\w*|no longer) (\w+ )?(fall|decreas|drop|go(ing)? down|converg|improv)"
        r"|plateau|\bflat|stuck|stall|constant|\bzero\b|\b(is|to|at) 0(\.0+)?\b(?!\.\d)"
        r"|不(再)?(下降|降|收敛|变)|[为成到] ?0|[为成归]零|停滞"
    ),
    "gradient": r"grad|backward|\be02\b|梯度|反向",
    "loss": r"loss|forward|logit|损失|正向|前向",
    "inference": r"\binference\b|\bserving\b|推理",
    "reference": r"\bgpus?\b|golden|baseline|reference|标杆|基线",
    "accuracy": r"converg|accura|precision|收敛|精度",
    "pytorch": r"torch",
    "training": r"train|rollout|grpo|ppo|训练",
    "framework": r"mindspore|tensorflow|\bjax\b|paddle|昇思",
    "resume": r"resum|(load|restor|restart)\w* (from )?(a |the )?checkpoint|续训|断点",
    "update": r"(parameter|weight|optimi[sz]er)s? (update|step)|参数更新|权重更新",
    "memory": r"(?<![a-z])oom(?![a-z])|out[- ]of[- ]memory|(显存|内存)(不足|溢出)",
    "speed": (
        r"\bslow(er|down)?\b(?! drift)|throughput|\bspeed\b|latency|\bperformance\b"
        r"|性能|速度|吞吐|变慢"
    ),
}
_NEGATED = re.compile(
    r"(\b(no|without|never|not|nor)\s+(any\s+|an?\s+)?|没有?(出现)?|无|未(出现|见)?)\s*"
    r"((nans?|infs?|overflows?|oom|溢出)(?![a-z])(\s*(or|and|/|、|或|和)\s*)?)+"
)
_MEMORY_OVERFLOW = re.compile(r"(显存|内存)溢出|(memory|stack|buffer) overflow")


def stated(symptom: str | None) -> frozenset[str]:
    """The kinds of trouble that `symptom` mentions.

    >>> sorted(stated("no NaN, but the loss drifts from the GPU run"))
    ['loss', 'mismatch']
    """
    # Pasted text has no-break spaces, and a Chinese keyboard types full-width letters.
    words = unicodedata.normalize("NFKC", symptom or "").lower()
    words = _MEMORY_OVERFLOW.sub(" oom ", _NEGATED.sub(" ", words))
    kinds = {kind for kind, sign in _SIGNS.items() if re.search(sign, words)}
    if kinds & {"loss", "gradient", "accuracy"}:
        kinds.discard("speed")
    if "reference" in kinds and "mismatch" in kinds and "determinis" not in words:
        kinds.discard("unrepeatable")
    # "Differs between runs" and "differs after a resume" name no golden run.
    elif kinds & {"unrepeatable", "resume", "update", "speed"}:
        kinds.discard("mismatch")
    if kinds & {"training", "gradient"}:
        kinds.discard("inference")
    if "pytorch" in kinds:
        kinds.discard("framework")
    return frozenset(kinds - {"reference", "accuracy", "pytorch", "training"})
