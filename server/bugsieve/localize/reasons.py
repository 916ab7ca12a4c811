"""Puts each cause of a file's rank into plain words."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from bugsieve.arrays import Flags, best_positive
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.history_view import DAY
from bugsieve.localize.index.postings import terms_of
from bugsieve.localize.index.terms import spellings
from bugsieve.localize.signals.methods import Methods

MAX_REASONS = 5
_WORDING, _MAX_WORDING = ("text", "method", "name", "folder"), 2
"""These causes say much the same, and would crowd out the others."""
_TIES = {
    "tie.uses": "uses another suspect",
    "tie.used_by": "used by another suspect",
    "tie.extends": "extends another suspect",
    "tie.extended_by": "extended by another suspect",
    "tie.changed_with": "often changes together with another suspect",
}


def ago(seconds: float) -> str:
    days = max(int(seconds // DAY), 0)
    if days < 2:
        return "yesterday" if days else "today"
    return (
        f"{days} days ago"
        if days < 60
        else f"{days // 30} months ago"
        if days < 730
        else f"{days // 365} years ago"
    )


class Reasons:
    """For the files of `methods`. `now` is the time that ages count back from."""

    def __init__(self, evidence: Evidence, methods: Methods, now: float) -> None:
        self._evidence, self._methods, self._now = evidence, methods, now
        self._snapshot, self._past = evidence.snapshot, evidence.snapshot.past
        self._tellers: dict[str, Callable[[int], str]] = {
            "trace": self._trace,
            "link": lambda file: "the report names this file" * self._has("link.given", file),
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
            "tie": self._tie,
            "tested": lambda file: "its test matches the report",
            "meaning": lambda file: "close to the report in meaning",
        }

    def tell(self, file: int, causes: Iterable[str]) -> list[str]:
        told: list[str] = []
        worded = 0
        for cause in causes:
            wanted = len(told) < MAX_REASONS and (cause not in _WORDING or worded < _MAX_WORDING)
            if wanted and (reason := self._tellers[cause](file)) and reason not in told:
                told.append(reason)
                worded += cause in _WORDING
        return told or [self._text(file) or "nothing in the report points here"]

    def _has(self, signal: str, file: int) -> bool:
        return bool(self._evidence.everywhere[signal][file] > 0)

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
        signals = self._evidence.everywhere
        if signals["message.bundled"][file] > signals["message.literal"][file]:
            return "uses a resource bundle's message that the report echoes"
        return "holds a string that the report echoes" * self._has("message.literal", file)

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
    def _spellings(self) -> dict[int, str]:
        return spellings(self._evidence.query.report.prose[:20_000].encode(errors="replace"))

    def _held(self, file: int) -> Flags:
        bag = terms_of(np.frombuffer(self._snapshot.bags[file] or bytes(8), np.uint64))
        ids = self._evidence.query.words.ids
        held: Flags = bag.take(bag.searchsorted(ids), mode="clip") == ids
        return held

    def _text(self, file: int) -> str:
        words = self._evidence.query.words
        weights = (words.prose + words.title) * self._evidence.text.words.idf * self._held(file)
        found = [self._spellings.get(int(words.ids[n])) for n in best_positive(weights, 4)]
        return f"shares words with the report: {', '.join(filter(None, found))}" if any(found) else ""

    def _in_path(self, part: str, text: str) -> str:
        shared = [
            word for term, word in spellings(text.encode(errors="replace")).items() if term in self._spellings
        ]
        return f"{part} matches the report: {', '.join(reversed(shared))}" if shared else ""

    def _commit(self, number: int) -> str:
        name, subject, time = self._past.commit(number)
        return f"{ago(self._now - time)} by {name[:7]}: {subject}"

    def _similar(self, file: int) -> str:
        commits, _ = self._past.commits_of(np.array([file]))
        likeness = self._evidence.history.likeness[commits]
        return (
            f"changed for a similar reason {self._commit(commits[likeness.argmax()])}"
            if likeness.any()
            else ""
        )

    def _changed(self, file: int) -> str:
        change, fix = self._past.last_change[file], self._past.last_fix[file]
        if fix >= 0 and self._past.days[fix] <= 2 * self._past.days[change] + 30:
            return f"fixed {self._commit(fix)}"
        return f"changed {self._commit(change)}" if change >= 0 else ""

    def _often(self, file: int) -> str:
        commits, _ = self._past.commits_of(np.array([file]))
        fixes = int(self._past.fixes[commits].sum())
        return (
            f"fixed {fixes} times before"
            if fixes > 1
            else f"changed {len(commits)} times before" * (len(commits) > 1)
        )

    def _tie(self, file: int) -> str:
        signals, place = self._evidence.signals, self._methods.place_of(file)
        shares = {
            told: max(
                signals[name][place] / (signals[name].max() + 1e-9)
                for name in (f"{tie}_likely", f"{tie}_named")
            )
            for tie, told in _TIES.items()
        }
        return max(shares, key=shares.__getitem__) if any(shares.values()) else ""
