"""Tells real fixes from changes that leave a method's behaviour alone."""

import re
from collections.abc import Collection, Sequence
from hashlib import blake2b
from zlib import crc32

from bugsieve.java.diff import Hunk
from bugsieve.java.parser import KEYWORDS

Words = Sequence[str]

_NAME = re.compile(r"[A-Za-z_$][\w$]*\Z")
_LOGGER = r"(?:this \. )?(?:\w*(?i:log|logger|logging|tracer)\w*(?: \( \))?|System \. (?:out|err))"
_LOGGING = re.compile(
    rf"(?<=[;{{}}):] )(?:{_LOGGER} \. (?:log\w*|trace\w*|debug\w*|info\w*|warn\w*|error\w*|fatal|severe"
    rf"|fine\w*|print\w*|[vdiwe])|\w+ \. printStackTrace|log|debug) \( [^;{{}}]*; "
)
_LOG_GUARD = re.compile(rf"if \( {_LOGGER} \. is\w+ \( [^(){{}};]*\) \) (?:{{ }} )?")
ANNOTATION = re.compile(r"@ [\w$]+ (?:\. [\w$]+ )*(?:\( [^()]*\) )?")
_TYPE_ARGUMENTS = re.compile(r"(?<=\w )< (?:(?:[A-Z?][\w$]*|extends|super|[,.\[\]]) )*> ")
_QUALIFIER = re.compile(r"(?<![\w.] )\b(?:java|javax|org|com|net|io) \. (?:[a-z]\w* \. )*(?=[A-Z])")
_DECORATION = re.compile(r"\b(?:final|public|protected|private) ")
_BRACED_STATEMENT = re.compile(r"(?:(?<=\) )|(?<=else )){ ([^;{}]*; )} ")


def is_name(word: str) -> bool:
    return bool(_NAME.match(word)) and word not in KEYWORDS


def _text(words: Words) -> str:
    """Literals may hold anything, so each becomes a number."""
    return "".join(f"{crc32(word.encode())} " if word[0] in "\"'" else f"{word} " for word in words)


def _bare(text: str) -> str:
    for pattern in (ANNOTATION, _QUALIFIER, _TYPE_ARGUMENTS, _TYPE_ARGUMENTS, _DECORATION):
        text = pattern.sub("", text)
    return _BRACED_STATEMENT.sub(r"\1", text)


def is_formatting(buggy: Words, fixed: Words) -> bool:
    """Only annotations, visibility, `final`, type arguments, qualifiers or optional braces differ."""
    return _bare(_text(buggy)) == _bare(_text(fixed))


def is_logging(buggy: Words, fixed: Words) -> bool:
    old, new = (_bare(_LOG_GUARD.sub("", _LOGGING.sub("", _text(words)))) for words in (buggy, fixed))
    return old == new


def is_rename(buggy: Words, fixed: Words, declared: Collection[str]) -> bool:
    """Names are swapped for fresh ones throughout, declarations and all."""
    if len(buggy) != len(fixed):
        return False
    renamed = {old: new for old, new in zip(buggy, fixed, strict=True) if old != new}
    consistent = all(renamed.get(old, old) == new for old, new in zip(buggy, fixed, strict=True))
    return consistent and all(old in declared and new not in buggy for old, new in renamed.items())


def _key(value: object) -> bytes:
    return blake2b(repr(value).encode(), digest_size=8).digest()


def edit_key(buggy: Words, hunks: Sequence[Hunk]) -> bytes:
    """Equal for one edit in the same surroundings, as in a backport or a fork."""
    return _key([(hunk.words, *buggy[max(hunk.start - 12, 0) : hunk.end + 12]) for hunk in hunks])


def abstract_key(words: Words, idioms: Collection[str]) -> bytes:
    """Equal for a method and its form in BFP, which qualifies names and adds parentheses."""
    text = ANNOTATION.sub("", _text(words))
    numbers: dict[str, int] = {}
    shape: list[str | int] = []
    for word in _QUALIFIER.sub("", text).split():
        if re.match(r"STRING|(?:CHAR|INT|FLOAT)_|\.?\d", word):
            shape.append("0")
        elif word not in "()":
            shape.append(
                numbers.setdefault(word, len(numbers)) if is_name(word) and word not in idioms else word
            )
    return _key(shape)
