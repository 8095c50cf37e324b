"""Keeps credentials out of reports, which get shared."""

from __future__ import annotations

import functools
import re
from typing import Any

# A verdict may hold a hundred thousand, which need no call each.
_NUMBERS = frozenset({int, float})
MASK = "***"

_SECRET_NAME = re.compile(
    r"secret|passw(or)?d|passphrase|(api|access|private)_?key|webhook|credential|token$"
    r"|(^|_)(ak|sk|aksk|auth|authorization|cookie|creds?|dsn|jwt|key|pat|pw|pwd|sig|signature"
    r"|(ssh|db|pg)?pass|token|(hf|api|access|auth)_tokens)(_|$)"
)
# In a model's settings these words mean something else: eos_token_id, num_key_value_heads.
_HARMLESS = re.compile(
    r"(^|_)((bos|eos|pad|unk|sep|cls|mask|per|max|moe|image|video)_token|key_value|query_key"
    r"|(json|text|input|label|prompt)_key|token_(id|ids|len|dispatcher|drop|level))($|_)"
)
# Every repeat has a bound, so that the time stays linear in the length of a line.
_QUOTED = r"""  "[^"]{0,4096}" | '[^']{0,4096}'  """
# Each has the credential as its group `secret`.
_FORMS = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        r"(?<=://) (?P<secret> [^\s/:@]{1,512} | [^\s/:@]{0,256} : \S{1,256} )"
        r"@ (?![^\s/]{0,256}@)",
        r"(?<![^\s=,]) (?P<secret> [\w.%-]{1,64} : (?!//|[\],]) \S{1,128} ) @ (?![^\s/]{0,128}@)",
        r"(?<![A-Za-z0-9_]) (?P<secret> (hf_(?=(org_)?[A-Za-z0-9]{16})|sk-|sk_(live|test)_|npm_"
        r"|gh[pousr]_|github_pat_|glpat-"
        r"|pypi-AgE|xox[abprs]-|AKIA|ASIA|AIza|LTAI|eyJ) [A-Za-z0-9_.-]{16,} )",
        # A plain word after these is prose, as in "Basic usage".
        r"\b (Bearer | Basic | (?i:authorization: \s* (bearer|token))) \s+"
        r"(?![a-z]{4,12}\b[^\w=]?(\s|$)) (?P<secret> [\w.+/=-]+ )",
        # In an error's prose, only what no name of a class or model looks like.
        r"\b (?i: token | password | secret | (api|access) [ _-]? key) ([ ] [a-z]{2,10})?"
        r":? [ ] ['\"]? (?= ([A-Za-z]{0,64} \d{1,64} [A-Za-z]){3})"
        r"(?P<secret> [A-Za-z0-9]{16,} ) (?! [\w/] | \.\w)",
        r"\b curl \b [^;&|\n]{0,256}? \s (-u|--user) \s+ (?P<secret> \S+ )",
        r"\b (login \b [^;&|]{0,256}? \s -p | sshpass \s+ -p | wandb \s+ login) \s*"
        rf"(?P<secret> {_QUOTED} | \S+ )",
        r"(?P<secret> -----BEGIN (?s:.*?) (-----END [^\n-]* ----- | \Z) )",
    )
]
# `--name value`, `name=value`, `"name": "value"` and `"--name", "value"`.
_NAMED = re.compile(
    rf"""(?= (?P<name> (?<![\w-]) (--[\w-]+ (=|\s+|["'],\s*) | [\w-]+ (= | ["']:\s*)) )
    (?P<secret> {_QUOTED} | (?!--) [^\s&;]{{1,1024}} ) )""",
    re.VERBOSE,
)

# In code and prose also `name = value`, `name: value` and "the password is value".
_NAMED_IN_TEXT = re.compile(
    rf"""(?= (?P<name> (?<![A-Za-z0-9_-]) (--[\w-]+ [ ]+ | [A-Za-z_-][A-Za-z0-9_-]* ["']? \]? [ ]*
        ([=:] | (?<=[ ])is[ ] | 是) [ ]*) | (密码|密钥|口令|令牌) [ ]* [是为:：=] [ ]* )
    (?P<secret> {_QUOTED} | (?![=-]) [!#-%(-+\--:<-~]{{1,1024}} ) )""",
    re.VERBOSE,
)
# These name nothing but a credential. `key` also names a tensor, and `pass` a compiler pass.
_PLAINLY_SECRET = re.compile(
    r"(?i:secret|passw(or)?d|passphrase|(api|access|private|auth|hf)[_-]?(key|token))\W*( is )?$"
    r"|密[码钥]|口令|令牌|^--.*token\W*$|^[A-Z_]*(TOKEN|_KEY|_[AS]K)\W*$"
)
_EXPRESSION = re.compile(r"[A-Za-z_][\w.]*[(\[]|\"?\$|(None|True|False|str)\b|(self|args|os)\.")
_RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\W?[\w+/=.-]{12,}\W?$")


def is_secret(name: str) -> bool:
    words = "_".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))
    return bool(_SECRET_NAME.search(_HARMLESS.sub("_", words)))


def masked(value: str, name: str = "") -> str:
    """`value` without its credentials; all of it is one if `name` says so.

    >>> masked("train.py --hf-token abc --lr 3e-4")
    'train.py --hf-token *** --lr 3e-4'
    """
    if is_secret(name):
        return MASK
    return _without(value, [match for match in _NAMED.finditer(value) if is_secret(match["name"])])


@functools.lru_cache(1 << 14)
def masked_text(text: str) -> str:
    """For code, commands and prose, where a name alone seldom shows a credential.

    >>> masked_text('attention(key=k, token=tokens[0]); API_KEY = "a1"')
    'attention(key=k, token=tokens[0]); API_KEY = ***'
    """
    return _without(text, list(filter(_is_credential, _NAMED_IN_TEXT.finditer(text))))


def masked_json(data: Any, name: str = "") -> Any:
    """The one pass that everything we write or print goes through."""
    if isinstance(data, str):
        return _masked_string(data, name)
    if isinstance(data, list | tuple):
        return [item if type(item) in _NUMBERS else masked_json(item) for item in data]
    if isinstance(data, dict):
        return {
            key: value if type(value) in _NUMBERS else masked_json(value, str(key))
            for key, value in data.items()
        }
    return data


@functools.lru_cache(1 << 14)
def _masked_string(text: str, name: str) -> str:
    if text and _PLAINLY_SECRET.search(name):
        return MASK
    shown = masked_text(text)
    # In a message's template, `password: {value}` holds no secret itself.
    is_field = name == "template" and shown.count("{") != text.count("{")
    return text if is_field else shown


def _is_credential(match: re.Match[str]) -> bool:
    name, value = match["name"], match["secret"]
    if _EXPRESSION.match(value):
        return False
    if _PLAINLY_SECRET.search(name):
        # "the password is wrong"
        return not (name.endswith(" is ") and value.isalpha())
    return is_secret(name) and "Error" not in name and bool(_RANDOM_LOOKING.match(value))


def _without(value: str, named: list[re.Match[str]]) -> str:
    found = [match for form in _FORMS for match in form.finditer(value)] + named
    shown, position = "", 0
    for start, end in sorted(match.span("secret") for match in found):
        if start >= position:
            shown += value[position:start] + MASK
        position = max(position, end)
    return shown + value[position:]
