"""Recognizes overfitting patches: edits that pass the tests without fixing the bug."""

import re
from collections import Counter
from collections.abc import Sequence

_STATEMENT_MARKS = (";", "if", "while", "for", "case", "catch", "else")
_CONSTANT_CONDITION = re.compile(
    r"(?:if|while) \( (?:true|false) \)|(?:&&|\|\|) (?:true|false) [)&|;?]"
    r"|[(&|=] (?:true|false) (?:&&|\|\||\?)"
    r"|[(&|;] (\w+) (?:[!=<>]=|[<>]) \1 [)&|;]|; false ;|\( \d+ (?:[!=<>]=|[<>]) \d+ \)"
)
_VALUE = r"""(?:-\ )?(?:\d[\w.]*|"(?:[^"\\]|\\.)*"|'[^']+')"""
_COMPARED_LITERAL = re.compile(
    rf"[!=]=\ ({_VALUE})|({_VALUE})\ (?:[!=]=|\.\ equals)|equals\w*\ \(\ ({_VALUE})", re.VERBOSE
)
_COMMON_LITERALS = frozenset({"0", "1", "- 1", "0.0", "0L", '""'})
_CONSTANT_RESULT = re.compile(rf"return\ (?:{_VALUE}|true|false|null)\ ;", re.VERBOSE)


def _new_matches(pattern: re.Pattern[str], old: str, new: str) -> list[re.Match[str]]:
    had = Counter(match[0] for match in pattern.finditer(old))
    has = Counter(match[0] for match in pattern.finditer(new))
    return [match for match in pattern.finditer(new) if has[match[0]] > had[match[0]]]


def overfitting_reason(old: Sequence[str], new: Sequence[str]) -> str:
    """Returns why a passing candidate with these tokens looks overfitted, or "" if it does not."""
    before, after = " ".join(old), " ".join(new)
    added, removed = Counter(new) - Counter(old), Counter(old) - Counter(new)
    drops_statement = not added and any(removed[mark] for mark in _STATEMENT_MARKS)
    exits_instead = added and added.keys() <= {"return", "break", "continue"} and removed["("]
    if drops_statement or exits_instead or _new_matches(_CONSTANT_CONDITION, before, after):
        return "it only deletes behaviour"
    is_new_branch = any(added[word] for word in ("if", "?", "&&", "||"))
    values = {
        match[match.lastindex or 0] for match in _new_matches(_COMPARED_LITERAL, before, after)
    } - _COMMON_LITERALS
    if is_new_branch and values:
        return f"it singles out {min(values)}"
    computed_returns = [
        sum(word == "return" for word in words) - len(_CONSTANT_RESULT.findall(text))
        for words, text in ((old, before), (new, after))
    ]
    is_constant = (
        computed_returns[0] and not computed_returns[1] and len({*_CONSTANT_RESULT.findall(after)}) == 1
    )
    return "it only deletes behaviour: the result is always the same" if is_constant else ""
