"""Explains a file's rank to the user: one sentence for each cause that raised its score."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from bugsieve.arrays import Flags, top_k_positive
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.history_view import DAY
from bugsieve.localize.index.postings import terms_of
from bugsieve.localize.index.terms import surface_forms
from bugsieve.localize.signals.methods import MethodSignals

MAX_REASONS = 5
_TEXT_CAUSES, _MAX_TEXT_CAUSES = ("text", "method", "name", "folder"), 2
"""These causes all say that words match, and would crowd out the others."""
_RELATIONS = {
    "tie.uses": "uses another suspect",
    "tie.used_by": "used by another suspect",
    "tie.extends": "extends another suspect",
    "tie.extended_by": "extended by another suspect",
    "tie.changed_with": "often changes together with another suspect",
}


def format_age(seconds: float) -> str:
    days = max(int(seconds // DAY), 0)
    if days < 2:
        return "yesterday" if days else "today"
    if days < 60:
        return f"{days} days ago"
    return f"{days // 30} months ago" if days < 730 else f"{days // 365} years ago"


class Reasons:
    """Explains the files that `methods` covers. Ages count back from the time `now`."""

    def __init__(self, evidence: Evidence, methods: MethodSignals, now: float) -> None:
        self._evidence, self._methods, self._now = evidence, methods, now
        self._snapshot, self._history = evidence.snapshot, evidence.snapshot.history
        self._explainers: dict[str, Callable[[int], str]] = {
            "trace": self._trace,
            "link": lambda file: "the report names this file" if self._has("link.given", file) else "",
            "class": self._class,
            "message": self._message,
            "defines": self._defines,
            "method": self._method,
            "text": self._text,
            "name": lambda file: self._in_path("its name", self._snapshot.files.names[file]),
            "folder": lambda file: self._in_path(
                "its folder", self._snapshot.files.paths[file].rpartition("/")[0]
            ),
            "similar": self._similar,
            "changed": self._changed,
            "often": self._often,
            "tie": self._relation,
            "tested": lambda file: "its test matches the report",
            "meaning": lambda file: "close to the report in meaning",
        }

    def explain(self, file: int, causes: Iterable[str]) -> list[str]:
        """Returns a sentence for each of the strongest causes, and at least one."""
        reasons: list[str] = []
        text_reasons = 0
        for cause in causes:
            wanted = len(reasons) < MAX_REASONS and (
                cause not in _TEXT_CAUSES or text_reasons < _MAX_TEXT_CAUSES
            )
            if wanted and (reason := self._explainers[cause](file)) and reason not in reasons:
                reasons.append(reason)
                text_reasons += cause in _TEXT_CAUSES
        return reasons or [self._text(file) or "nothing in the report points here"]

    def _has(self, signal: str, file: int) -> bool:
        return bool(self._evidence.file_signals[signal][file] > 0)

    def _trace(self, file: int) -> str:
        if not (frames := self._evidence.mentions.frames.get(file)):
            return ""
        frame, _ = min(frames, key=lambda pair: pair[1])
        return f"named in the stack trace: {frame.method}" + (f", line {frame.line}" if frame.line else "")

    def _class(self, file: int) -> str:
        if self._has("class.in_title", file):
            return "its class is named in the title"
        return "its class is named in the report" if self._has("class.in_prose", file) else self._trace(file)

    def _message(self, file: int) -> str:
        signals = self._evidence.file_signals
        if signals["message.bundled"][file] > signals["message.literal"][file]:
            return "uses a resource bundle's message that the report echoes"
        return "holds a string that the report echoes" if self._has("message.literal", file) else ""

    def _best_method(self, file: int, *scores: str) -> str:
        place = self._methods.place_of(file)
        total = sum(self._methods.scores[name][self._methods.of_file(place)] for name in scores)
        return self._methods.outlines[place].name(int(np.argmax(total))) if np.any(total) else ""

    def _defines(self, file: int) -> str:
        name = self._best_method(file, "defines.named", "defines.member", "defines.in_title")
        return name and f"defines {name}, which the report names"

    def _method(self, file: int) -> str:
        name = self._best_method(file, "method.title", "method.prose", "method.name_title")
        return name and f"its method {name} matches the report"

    @cached_property
    def _surface_forms(self) -> dict[int, str]:
        return surface_forms(self._evidence.query.report.prose[:20_000].encode(errors="replace"))

    def _contains_word(self, file: int) -> Flags:
        bag = terms_of(np.frombuffer(self._snapshot.bags[file] or bytes(8), np.uint64))
        ids = self._evidence.query.words.ids
        contained: Flags = bag.take(bag.searchsorted(ids), mode="clip") == ids
        return contained

    def _text(self, file: int) -> str:
        words = self._evidence.query.words
        weights = (words.prose + words.title) * self._evidence.text.words.idf * self._contains_word(file)
        found = [self._surface_forms.get(int(words.ids[n])) for n in top_k_positive(weights, 4)]
        return f"shares words with the report: {', '.join(filter(None, found))}" if any(found) else ""

    def _in_path(self, part: str, text: str) -> str:
        shared = [
            word
            for term, word in surface_forms(text.encode(errors="replace")).items()
            if term in self._surface_forms
        ]
        return f"{part} matches the report: {', '.join(reversed(shared))}" if shared else ""

    def _commit(self, number: int) -> str:
        name, subject, time = self._history.commit(number)
        return f"{format_age(self._now - time)} by {name[:7]}: {subject}"

    def _similar(self, file: int) -> str:
        commits, _ = self._history.commits_of(np.array([file]))
        similarity = self._evidence.history.similarity[commits]
        return (
            f"changed for a similar reason {self._commit(commits[similarity.argmax()])}"
            if similarity.any()
            else ""
        )

    def _changed(self, file: int) -> str:
        change, fix = self._history.last_change[file], self._history.last_fix[file]
        if fix >= 0 and self._history.days[fix] <= 2 * self._history.days[change] + 30:
            return f"fixed {self._commit(fix)}"
        return f"changed {self._commit(change)}" if change >= 0 else ""

    def _often(self, file: int) -> str:
        commits, _ = self._history.commits_of(np.array([file]))
        fixes = int(self._history.fixes[commits].sum())
        if fixes > 1:
            return f"fixed {fixes} times before"
        return f"changed {len(commits)} times before" if len(commits) > 1 else ""

    def _relation(self, file: int) -> str:
        signals, place = self._evidence.signals, self._methods.place_of(file)
        shares = {
            reason: max(
                signals[name][place] / (signals[name].max() + 1e-9)
                for name in (f"{relation}_likely", f"{relation}_named")
            )
            for relation, reason in _RELATIONS.items()
        }
        return max(shares, key=shares.__getitem__) if any(shares.values()) else ""
