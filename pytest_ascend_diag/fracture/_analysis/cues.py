"""Phrases in English and Chinese that give a sentence its meaning for the rules.

Chinese has no word boundaries, so its cues list the longer words that they must not be part of.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

_NUMBER = re.compile(r"[1-9](?<![\w.].)\d*\b", re.A)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Cue:
    """Compiled on first use: that takes longer than reading a short session does."""

    def __init__(self, *alternatives: str) -> None:
        self.pattern = "|".join(alternatives)

    @functools.cached_property
    def search(self) -> Callable[[str], re.Match[str] | None]:
        # ASCII, so that `\b` also holds between a Latin word and a Chinese one.
        return re.compile(self.pattern, re.I | re.M | re.A).search


def numbers_alike(text: str) -> str:
    """No cue depends on which number it is, and what is said twice often differs in no more."""
    return _NUMBER.sub("1", text)


# What a person says to the agent.

CORRECTION = Cue(
    r"(?<!对)不对(?![称齐外应等比接劲])|不是(这样|这么|这个|那样|那个|让你|要你)|[搞弄写用改看想记找]错(?!误)|理解错",
    r"(?<![报出没不])错了|是错的|不应该|不该|正确的?(写法|做法|用法|方式|是)",
    r"(?<![分区类级特识个性])别(用|再|这|瞎|乱)|不要(用|再|这)|我(说|讲)(过|了|的是)|改回|你(漏|忘|又)",
    r"[写弄搞向序]反了|[这那][里儿]该[用是]|(?<![分区类级特识个性])别动",
    r"^\W*(no|nope|wrong|stop|incorrect)\s*[,.!:;\u2014-]|^\W*no\s+(use|you|that|don)",
    r"\bnot like (that|this)",
    r"\b(that|this|it|you)('s| is|'re| are| was) (still )?(wrong|incorrect|mistaken|not (right"
    r"|correct|it|how|what|the))",
    r"\byou('ve)? (got|have) (it|that|this) (wrong|backwards)",
    r"\b(?<!the )wrong (api|file|way|approach|again)|(ing|ed|'s|\bis) (at |in )?the wrong\b",
    r"\byou (shouldn't|should not|should have|forgot|missed|misread|misunderstood|broke|keep)\b",
    r"\b(correct|right|proper) (way|usage|call|form|syntax|signature|api) is",
    r"\b(don't|do not|stop) (use|using|do that|doing|changing|touching|editing|guess)",
    r"^\W*(don't|do not) (touch|change|edit|modify)|^\W*(别|不要)[改动]",
    r"\bI (already )?(told you|said|meant|asked)\b|\bnot what I\b|\b(revert|undo) (that|this|it)",
)
# These correct the agent unless they come with approval, or with a new request.
DIRECTION = Cue(
    r"\bshould (use|be using)\b|应[该当](使?用|是|改|写成)|(?<![过出回进下上])去看(?!看)"
)
# These correct the agent only while it is in trouble. Otherwise they ask for the next thing.
GUIDANCE = Cue(
    r"(?<![测调])试试|试一?下|看一?下|看看|参考|改成|改用|换成|换个|加上|去掉|[要得]用|[先要]设置|应[该当]|必须",
    r"(不要|不能|别)(用|改|动)|你没|还是(不行|报错|失败)|(?<!行)不行[，,]",
    r"\b(try|instead|look at|go (read|look|check)|have a look|take a look|switch to|why (did"
    r"|are))\b",
    r"(^|[.,;:!]\s+|\b(just|please) )(use|read|check|see|set|change|pass|call|cast|add|remove"
    r"|don't)\b",
    r"\bstill\b|\bno,|\bactually\b|\w=\w|\b(should|must|needs?|ha(s|ve) to)\b",
)
# These correct the agent only if it is in trouble, or then rewrites its own code.
OBJECTION = Cue(
    r"n't\b|\b(not|never|wrong|incorrect|missing|backwards|mistake|bug|why|should|supposed)\b",
    r"\b(ha(s|ve) to|must|rather than|is no)\b",
    r"不是|不能|不要|别(?![的人处])|没|漏|反了|怎么|应该|必须|我要的|有问题|错(?!误)",
)
# The agent's answer to being corrected.
CONCESSION = Cue(
    r"\A\W*(you('re| are) (\w+ )?(right|correct)|good catch|sorry|apolog|my (mistake|bad|apolog))",
    r"\A\W*([你您]说[得的]对|抱歉|对不起|不好意思|是我)",
)
GO_ON = Cue(
    r"\A\W*(ok|okay|yes|sure|continue|go (on|ahead)|proceed|keep going|fix it)\b",
    r"\A\W*([好行嗯继]|修复?一下)",
)
APPROVAL = Cue(
    r"\A\W*(good|great|nice|thanks|thank you|perfect|fine|looks? good|lgtm|works|not bad"
    r"|no (problem|worries|rush)|nothing wrong|now|next|also|one more)\b",
    r"\A\W*(不错|很好|挺好|好的|可以[，,。了]|没问题|没错|谢谢|接下来|另外|顺便|需求|再[加补写来])",
)
DISSATISFIED = Cue(
    r"不[搞弄做试]了|放弃|浪费时间|我自己(来|写|改|弄)|(?<!行)不行(?!的话|就|吗)|太慢了|搞不定|做不下去|别[搞弄做试]了",
    r"\bgiv(e|ing) up|\bwast(e|ing) (of )?(my )?time|\btoo slow|\b(do|write|fix) (it|this) myself",
    r"\b(going|getting) nowhere|\babandon|\btaking too long|\b(isn't|is not|not) working",
)
# These give the task up only while it is under way.
DROPPING = Cue(
    r"(?<![计运估预打换核结演推验清心口就重都也只多少])算了(?![一下个几算遍两])|到此为止|先这样吧|先[停放搁]|先到这",
    r"\bforget (it|about)|\bnever ?mind|\blet's (stop|drop)|\b(drop|leave|scrap) (it|this)",
    r"\bstop here",
)
COMPLAINT = Cue(
    r"为什么|怎么(又|还|回事)|看不懂|搞不懂|奇怪|困惑|离谱|还是(不|报错|失败)|又(报错|失败)",
    r"\bconfus|\bfrustrat|\bannoying|\bmakes no sense|\bwhy (does|is)|\bstill (fail|broken|wrong)",
)

# What the agent says about its own work.

_DOCS = r"(\bdoc(s|ument\w*)?\b|\bpage\b|\b(parameter )?table\b|文档|手册|参数表)"
REMARKS = {
    "own_mistake": Cue(
        r"\bmy (own )?(mistake|bad|fault|bug|error|typo|slip|oversight)",
        r"\b(typo|mistake|bug) of mine",
        r"\bI (forgot|misread|mistyped|misspelled|overlooked|mixed up|swapped|made a (mistake"
        r"|typo))",
        r"\bI (used|wrote|passed|had|got|picked) (the|a|it) wrong|\ba typo\b",
        r"\bbug in (my|the test)",
        r"\bI (missed|ignored|should have|did(n't| not) (read|notice|follow))",
        rf"\bas the {_DOCS} (says?|states?|requires?)",
        rf"{_DOCS} (does|do|did|clearly) (say|state|list|require)",
        rf"{_DOCS}.{{0,120}}\b(but|and) I (passed|used|gave|did)",
        r"我没有?(注意|看|按|照|仔细)|文档.{0,60}(但|而)是?我(传|用|写|给)|文档[里中]?(其实|已经|明确)(写|说)",
        r"\b(my|the test's) [\w ]{1,20} (is|was) (wrong|off|incorrect)",
        r"我(自己)?的?(错|失误|疏忽|问题)|我(自己)?.{0,10}([写用看传搞弄记拼算][错反]|漏|忘)|笔误|手误|拼写错误|[写拼][错反]了",
    ),
    "wrong_result": Cue(
        r"\b(return|give|produce|compute|yield|output)s? [\w ]{0,20}(wrong|incorrect|garbage"
        r"|nan\b)",
        r"\b(results?|outputs?|values?) [\w .]{0,30}(is|are) (wrong|incorrect|off\b|shifted)",
        r"\bsilently (return|drop|ignore|truncat|wrap|produc)|\bis (buggy|broken)|\bignores\b",
        r"\bactually (return|give|compute)s",
        r"\b(return|give|compute)s\b.{0,60}\b(instead|rather than)",
        # What a named API does, as against what it takes.
        r"\w\.\w+`? (?!(take|expect|use|need|require|want|accept|call|i|wa|ha)s)\w+s\b.{0,80}"
        r"\b(instead of|rather than)",
        r"\b(differs? from|disagrees? with|not match) (the )?(torch|pytorch|numpy|golden"
        r"|reference)",
        r"\bshould (be|give|return)\b.{0,40}\bbut\b",
        r"\bhas (a bug|no effect)|实际上?(返回|算|得到|输出)|悄悄|有\s?bug|算成了|[没不]生效",
        r"[和与跟] ?(torch|numpy|golden|预期|参考).{0,4}(不一致|不同|不符|对不上)",
        r"(结果|输出|返回值?|数值|算出来).{0,12}(不对|错误|是错|不正确|有误|异常|不符|错位|反了)|返回了?错误的|静默|算错",
    ),
    "docs_wrong": Cue(
        rf"{_DOCS}.{{0,20}}\b(says?|said|claims?|promises?|states?|lists?"
        rf"|allows?)\b.{{0,120}}\b(but|yet|however)\b(?! (I|my)\b)",
        r"\b(whatever|despite|contrary to|unlike|contradicts?|differs from"
        rf"|not match)\b.{{0,20}}{_DOCS}",
        rf"\b(although|though|but)\b.{{0,12}}{_DOCS} (says?|states?|claims?|promises?|lists?)",
        rf"\b(opposite|reverse|not|than|from)( of| to)? (what|how|as) (the |its )?{_DOCS}",
        rf"{_DOCS} (is|are|was) (wrong|incorrect|misleading|outdated|out of date|stale)",
        r"文档.{0,10}[说写称标].{0,60}(但(?!是?我)|却|实际|可是|结果不)|[和与跟]文档.{0,8}(不一致|不符|矛盾|不一样|相反)",
        r"文档.{0,10}(有误|写错|是错|过时|误导|[和与跟]实际.{0,4}不)",
    ),
    "docs_gap": Cue(
        rf"({_DOCS}.{{0,40}}|^(it|but it|they) )\b(does not|doesn't|don't|do not|never) "
        r"(say|explain|mention|describe|list|cover|state|specify|document)",
        rf"{_DOCS}.{{0,20}}\b(omits|says nothing|is silent|is incomplete)|\bundocumented\b",
        r"\bnot (explained|described|specified) (in|on|anywhere)",
        rf"{_DOCS}.{{0,30}}(没有?|未)(解释|说明|说|写|提|给出|列出)(?!.{{0,4}}(示例|样例|例子))|文档不(全|完整)",
    ),
    "no_docs": Cue(
        rf"\b(no|not find|n't find|nothing in|not in)\b.{{0,30}}{_DOCS}|{_DOCS} (has|have) no",
        r"\bnot documented|\bundocumented|(没有?|未|不)(找|搜|查)?到?.{0,20}文档",
        r"文档[里中]?.{0,4}(没有|找不到|搜不到)",
    ),
    "no_example": Cue(
        r"\b(no|without an?|lacks an?|not find an[y]?|n't find an[y]?) [\w ]{0,16}(example|sample)",
        r"(没有|缺少|找不到|没找到|没给).{0,12}(示例|样例|例子)",
    ),
    "example_fails": Cue(
        r"\b(example|sample|snippet)\b.{0,40}\b(fails|is broken|(does not|doesn't|won't) (run"
        r"|work))",
        r"(示例|样例|例子).{0,12}(跑不|不能运行|无法运行|报错|有误|失败)",
    ),
    "misleading": Cue(
        r"\b(message|error)\b.{0,40}\b(misleading|misled|red herring|wrong (way|direction|cause))",
        r"\bmisleading (\w+ )?(error|message)",
        r"\b(real|actual|true) (cause|problem|reason|issue|culprit)\b.{0,60}\b(not|rather than)\b",
        r"(报错|错误信息|提示).{0,20}(误导|带偏)|误导.{0,6}(报错|错误)|(报错?|提示).{0,30}(实际|其实|真正).{0,6}是",
    ),
    # These two show a misleading message only if they speak of the right topics.
    "real_cause": Cue(
        r"\b(real|actual|true) (cause|problem|reason|issue|culprit)|真[正实]的?(原因|问题)"
    ),
    "unrelated": Cue(
        r"\bnothing to do with|\bunrelated to|\b(not|never) (an? \w+|the) (problem|issue|cause)",
        r"\b(was|were) (never|fine|already (right|correct|equal))\b",
        r"无关|没有?关系|不是.{1,10}的?问题|(问题|原因)并?不在|本来就(没问题|是对|一[样致])",
    ),
    "no_result": Cue(
        r"\b(return(s|ed)|back|g[ia]ves?|yield(s|ed)) (none|nothing|an empty)",
        r"(返回|得到|拿到)(了|的是)?\s?(None|空)",
    ),
    "boundary": Cue(
        r"\b(empty|0-d\w*|huge|very large) (\w+ )?(tensor|input|batch|dim|axis|list|shape)",
        r"\bzero[- ](size|length|element|dim|row)",
        r"\b(edge|boundary|corner) case|空\s?(tensor|张量|输入)|(长度|维度|大小|行数)[为是]\s?0",
        r"\b(dim\w*|size|length|shape|axis) (is|gets|was) (extremely|very) large",
        r"[极超]大|边界(值|情况|条件|输入)",
    ),
    "no_output": Cue(
        r"\bprint(ed|s) nothing|\b(no|without any) output|没有?(任何)?输出|什么[都也]没"
    ),
}
HANGING = Cue(
    r"\b(hangs?|hanging|hung|stuck|deadlock\w*|never (returns|finishes))\b|卡[住死]|挂[起死住]",
    r"无响应",
)
# With these, a sentence takes back the cue of that name.
TAKEN_BACK = {
    # A page that states no limit has a gap only once a call hits one.
    "docs_gap": Cue(r"\bany (limit|restriction|constraint)|任何(限制|约束)"),
    "own_mistake": Cue(r"\bnot (my|a typo)|不是我"),
    "wrong_result": Cue(r"\bas (expected|wanted|intended|documented)|\bcorrectly|(?<!不)符合预期"),
}
HYPOTHESIS = Cue(r"\b(whether|if|maybe|perhaps|might)\b|是否|是不是|如果|可能|怀疑|[?\uff1f]")
UNFINISHED = Cue(
    r"\b(could not|couldn't|cannot|can't|unable to|not able to) (get|make|finish|complete|fix"
    r"|resolve)",
    r"\bstill (fails?|failing|broken)|\b(remains?|is) (unresolved|unfinished|blocked)",
    r"\bI('m| am) stuck",
    r"未能|没能|无法(完成|解决|通过|继续)|仍然?(失败|报错|未|不)|[尚还仍][未没]有?(完成|通过|解决)",
)

# What an error message says.

ADVICE = Cue(
    r"\b(please|try|consider|hint|suggest\w*|instead|did you mean|make sure|ensure|refer to)\b",
    r"\bsee\b(?! (the )?(above|below|logs?)\b)",
    r"\b(possible (cause|reason)|solution|workaround|should|must|needs? to|expect(ed|s)|requires?)\b|https?://",
    r"(^|[,:(]\s*)use ",
    r"[\w)\]][.;\n]\s*(use|call|set|pass|cast|convert|pad|reduce|check|run|add|split|give"
    r"|make|lower|increase|change|reshape|remove|choose|provide|specify|replace|expand|transpose"
    r"|align|upgrade|enable|disable|keep|skip) (?!.{0,20}fail)",
    r"可(先|以|改|用)|先.{1,20}再|改[为成]",
    r"\b(call|set|cast|convert|pad)\b.{1,60}\b(first|before)\b",
    r"\b(supported|valid|allowed)( \w+)?( are|:)|\bonly\b|\.md\b",
    r"(?<![申邀])请(?!求)|建议|可能的?原因|参考|参见|尝试|应为|应该|必须|[仅只]支持|改用|需要",
)
# A script that will not start as it was called.
SET_UP = Cue(r"^\W*usage:|environment variable|\bexport [A-Z_]+=|set_env\.sh|环境变量")
UNSUPPORTED = Cue(
    r"unsupported|\bnot (yet |currently )?(support|implement|allow|permit)|n't support",
    r"NotImplemented",
    r"\bonly\b.{0,60}\bsupport|\bsupports? only|\bcannot be (used|combined)|不支持|[仅只]支持",
    r"\bcannot both|mutually exclusive|\b(cannot|can't)\b.{0,60}\b(together|same time)",
    r"\b(is|are) (rejected|refused)\b|未实现|不允许|不[能可](同时|与|和)",
)
LIMIT = Cue(
    UNSUPPORTED.pattern,
    r"\b(must|requires?|exceeds?|at (most|least)|multiple of|divisible|align(ed)?|should)\b",
    r"\bout of range\b",
    r"\binvalid (\w+ )?(argument|parameter|value|combination)",
    r"\b(not accept|only|limited to|not available)\b|只能|必须|超[过出]|对齐|整除|整数倍",
)
MISMATCH = Cue(
    r"mismatch|\b(not|n't) (match|equal|(the )?same|broadcast)|incompatible|inconsistent|disagree",
    r"\bdiffer",
    r"\b(cannot|can't|failed to) (be )?(convert|cast|broadcast|reshape)",
    r"\bexpect\w*\b.{0,60}\b(got|but)\b",
    r"\binvalid (shape|rank)|\bshape\b.{0,40}\binvalid|[\d\]] (vs\.?|!=) [\d\[]",
    r"\bmust (match|equal|agree|(be|have) (the )?(same|equal|a list|an? int))|不匹配|不一致",
    r"无法转换|转换失败",
)
# The arguments do not fit each other, or the call.
DISAGREEMENT = Cue(MISMATCH.pattern, r"\b(same|equal|match|out of range)\b|相[同等]|一致")
WRONG_KIND = Cue(r"\b(must be|expect\w*) an? (tensor|list|tuple|int|float|scalar|bool)\w*\b")
BOUNDARY = Cue(
    r"\bempty\b|\bzero[- ](size|length|element|dim)|\b(by|be|is) zero",
    r"\b(size|length|numel|dim\w*)( is| of| ?==?)? (0|zero)\b(?<!dim=0)(?<!dim 0)(?<!dimension 0)",
    r"overflow|too (large|big)|\bshape\W{1,3}(\d+, ?)*0[,\])]|\b(0|no) elements|为空",
    r"^(list|tuple) index out of range",
    r"空\s?(tensor|张量)|溢出|过大|除以?零",
)
WRONG_VALUES = Cue(
    r"mismatched elements|not (all ?)?close|all_?close\W+(false|fail)",
    r"max\w*[ _](abs\w*[ _])?(diff|err)",
    r"\b(results?|outputs?|values?) (\w+ )?(mismatch|differ|do(es)? not match)",
    r"precision\W?(\w+ )?fail",
    r"^\W*(FAIL\w*\W+)?(expected|got)\b.{0,80}\b(got|expected)\b|精度.{0,6}(失败|不|未)|结果不(一致|对|符)",
)
