"""Edits that pass tests without mending anything."""

import re
from collections import Counter
from collections.abc import Sequence

_STATEMENT_MARKS = (";", "if", "while", "for", "case", "catch", "else")
_DEAD = re.compile(
    r"(?:if|while) \( (?:true|false) \)|(?:&&|\|\|) (?:true|false) [)&|;?]"
    r"|[(&|=] (?:true|false) (?:&&|\|\||\?)"
    r"|[(&|;] (\w+) (?:[!=<>]=|[<>]) \1 [)&|;]|; false ;|\( \d+ (?:[!=<>]=|[<>]) \d+ \)"
)
_VALUE = r"""(?:-\ )?(?:\d[\w.]*|"(?:[^"\\]|\\.)*"|'[^']+')"""
_SINGLED_OUT = re.compile(
    rf"[!=]=\ ({_VALUE})|({_VALUE})\ (?:[!=]=|\.\ equals)|equals\w*\ \(\ ({_VALUE})", re.VERBOSE
)
_ORDINARY = frozenset({"0", "1", "- 1", "0.0", "0L", '""'})
_CONSTANT_RESULT = re.compile(rf"return\ (?:{_VALUE}|true|false|null)\ ;", re.VERBOSE)


def _gained(pattern: re.Pattern[str], old: str, new: str) -> list[re.Match[str]]:
    had = Counter(match[0] for match in pattern.finditer(old))
    has = Counter(match[0] for match in pattern.finditer(new))
    return [match for match in pattern.finditer(new) if has[match[0]] > had[match[0]]]


def overfitting_reason(old: Sequence[str], new: Sequence[str]) -> str:
    """Why a candidate with these tokens stays unsure although it passes. Nothing if it need not."""
    before, after = " ".join(old), " ".join(new)
    added, removed = Counter(new) - Counter(old), Counter(old) - Counter(new)
    drops_statement = not added and any(removed[mark] for mark in _STATEMENT_MARKS)
    leaves_instead = added and added.keys() <= {"return", "break", "continue"} and removed["("]
    if drops_statement or leaves_instead or _gained(_DEAD, before, after):
        return "it only deletes behaviour"
    is_new_branch = any(added[word] for word in ("if", "?", "&&", "||"))
    values = {match[match.lastindex or 0] for match in _gained(_SINGLED_OUT, before, after)} - _ORDINARY
    if is_new_branch and values:
        return f"it singles out {min(values)}"
    computed = [
        sum(word == "return" for word in words) - len(_CONSTANT_RESULT.findall(text))
        for words, text in ((old, before), (new, after))
    ]
    is_constant = computed[0] and not computed[1] and len({*_CONSTANT_RESULT.findall(after)}) == 1
    return "it only deletes behaviour: the result is always the same" if is_constant else ""
