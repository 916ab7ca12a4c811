"""Converts BFP's abstracted text to the Java that the learners read, and back again."""

import re
from collections.abc import Iterable, Sequence

from benchmarks.fixfilterfix.parentheses import redundant_parentheses, with_spoon_parentheses
from bugsieve.java.source import Method, detach

SPELLINGS = {
    "VAR": "var{}",
    "METHOD": "method{}",
    "TYPE": "Type{}",
    "STRING": '"s{}"',
    "CHAR": "'{}'",
    "INT": "9{:03}",
    "FLOAT": "9{:03}.5",
}
"""How each kind of id is spelled, so that the parser reads it as that kind of token."""
IDS = {f"{kind}_{n}": spelling.format(n) for kind, spelling in SPELLINGS.items() for n in range(1, 100)}
_PACKAGE = re.compile(r"^(?:[a-z]+\.){2,}(?=[A-Z])")
_SPLIT = {"->": "- >", "::": ": :", "<<": "< <", ">>": "> >", ">>>": "> > >"}
_LOST_DOT, _EXTRA_DOT = (re.compile(rf"(VAR_\d+|\. String){dot} (class|this)\b") for dot in ("", r" \."))
_LIKE_A_CAST = re.compile(r"(?<=[^\w)] )\( (\w+ (?:\. \w+ )+)\) (?=[-+] )")
_NO_BODY = "{ ; }"


def simple_name(name: str) -> str:
    """Returns a qualified name as one token, without its package: `System$out$println`."""
    return _PACKAGE.sub("", name).replace(".", "$") if name[0].isalpha() else name


def parse_tokens(words: Iterable[str]) -> Method | None:
    return detach(" ".join(words).encode())


def normalized_tokens(method: Method) -> tuple[str, ...]:
    """Returns the method's tokens without redundant parentheses."""
    dropped = redundant_parentheses(method)
    return tuple(token.text for token in method.tokens if token.start not in dropped)


def to_java(text: str) -> tuple[str, ...]:
    """Returns BFP's text as Java tokens. Text that does not parse as a method keeps its parentheses."""
    text = _LIKE_A_CAST.sub(r"\1", _LOST_DOT.sub(r"\1 . \2", text))
    text = text.removesuffix(";") + _NO_BODY if text.endswith(";") else text
    for whole, split in reversed(_SPLIT.items()):
        text = text.replace(f" {split} ", f" {whole} ")
    words = [IDS.get(word) or simple_name(word) for word in text.split()]
    return normalized_tokens(method) if (method := parse_tokens(words)) else tuple(words)


class BfpFormat:
    """Prints Java in BFP's format. It knows the idioms: the names and literals that BFP does not abstract."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        kept = sorted(set(vocabulary) - set(IDS), key=len)
        self._texts = {simple_name(word): word for word in kept}
        self.idioms = frozenset(self._texts)
        self._texts |= _SPLIT | {word: name for name, word in IDS.items()}

    def from_java(self, words: Sequence[str]) -> str:
        method = parse_tokens(words)
        text = " ".join(
            self._texts.get(word, word) for word in (with_spoon_parentheses(method) if method else words)
        )
        text = text.removesuffix(_NO_BODY) + ";" if text.endswith(_NO_BODY) else text
        return _EXTRA_DOT.sub(r"\1 \2", text.replace(". java.lang.String . class", ". String class"))
