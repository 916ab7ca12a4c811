"""Signals from explicit mentions of a file: its class name, a link, a stack frame or a quoted message."""

import re
from collections import defaultdict

import numpy as np

from bugsieve.arrays import Floats, group_maxima, top_k_positive
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.query import Query
from bugsieve.localize.signals import Signals
from bugsieve.localize.stack_traces import Frame

_MAX_FRAMES = 5000
_FEW_MESSAGES = 100
"""IDF counts at least this many messages, so that a quotation is strong evidence in a small project too."""
_WORD = re.compile(
    r"(?<![\w$])((?:[a-z]\w*+\.){2,})?([A-Za-z_]\w*+)(?:(?:\.|#|::)([a-z]\w*+)|(\())?", re.ASCII
)
_NAMES = (
    *("class.in_title", "class.in_prose", "class.first", "class.any_case", "class.length", "class.qualified"),
    *(
        "link.given",
        "trace.depth",
        "trace.depth_in_cause",
        "trace.last_cause",
        "trace.on_top",
        "trace.frames",
    ),
)


class MentionSignals:
    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._files = snapshot.files
        self.signals: Signals = {name: np.zeros(len(snapshot.files.paths)) for name in _NAMES}
        self.frames: dict[int, list[tuple[Frame, int]]] = defaultdict(list)
        """Each file's stack frames, each with its depth among the frames of the project's own classes."""
        self.lines: dict[int, list[int]] = defaultdict(list)
        self.members: dict[int, set[str]] = defaultdict(set)
        """For each file, the names that the report writes as `Class.name`."""
        self.calls: set[str] = set()
        """The names that the report writes like a method call, on any class."""
        self._classes(query)
        self._links(query)
        self._trace(query)
        self.signals |= _messages(snapshot, query)

    def _classes(self, query: Query) -> None:
        files, signals = self._files, self.signals
        seen: dict[str, int] = {}
        for match in _WORD.finditer(query.report.prose):
            package, word, member, call = match.groups()
            if member or call:
                self.calls.add(member or word)
            if word.lower() not in files.by_class_name:
                continue
            for file in files.declaring(package.replace(".", "/") + word) if package else ():
                signals["class.qualified"][file] = 1
            for file in files.by_class_name[word.lower()]:
                signals["class.any_case"][file] = max(
                    signals["class.any_case"][file], 1 + (match.start() < len(query.report.title))
                )
                if files.names[file] == word and (not package or signals["class.qualified"][file]):
                    signals["class.in_prose"][file] += 1
                    signals["class.in_title"][file] += match.start() < len(query.report.title)
                    signals["class.first"][file] = 1 / seen.setdefault(word, len(seen) + 1)
                    signals["class.length"][file] = len(word)
                    self.members[file].update([member] if member else [])

    def _links(self, query: Query) -> None:
        for link in dict.fromkeys(query.report.links):
            found = self._files.with_path_suffix(link.path)
            for file in found:
                self.signals["link.given"][file] += 1 / len(found)
                self.lines[file] += [link.line] if link.line else []

    def _trace(self, query: Query) -> None:
        signals = self.signals
        order: dict[str, int] = {}
        traces: dict[int, dict[str, int]] = {}
        frames = query.report.frames
        if len(frames) > _MAX_FRAMES:  # the root cause stands last
            frames = frames[: _MAX_FRAMES // 2] + frames[-_MAX_FRAMES // 2 :]
        declaring = {path: self._files.declaring(path) for path in {frame.path for frame in frames}}
        for before, frame in zip([None, *frames], frames, strict=False):
            if not declaring[frame.path]:
                continue
            trace = traces.setdefault(frame.trace, {})
            depth = trace.setdefault(frame.path, len(trace) + 1)
            for file in declaring[frame.path]:
                self.frames[file].append((frame, depth))
                signals["trace.depth"][file] = 1 / order.setdefault(frame.path, len(order) + 1)
                signals["trace.depth_in_cause"][file] = max(signals["trace.depth_in_cause"][file], 1 / depth)
                signals["trace.on_top"][file] += before is None or before.trace != frame.trace
                signals["trace.frames"][file] += 1
                signals["class.length"][file] = len(self._files.names[file])
        for path, depth in traces[max(traces)].items() if traces else ():
            signals["trace.last_cause"][declaring[path]] = 1 / depth


def _messages(snapshot: Snapshot, query: Query) -> Signals:
    literals = snapshot.content.match(query.phrases.ids)
    share = 1 / np.maximum(literals.frequencies, 1)
    return {
        "message.literal": literals.total(literals.idf),
        "message.rare_literal": literals.total(share),
        **_bundled(snapshot, query),
    }


def _bundled(snapshot: Snapshot, query: Query) -> Signals:
    """Scores the files that use the key of a resource bundle's message that the report quotes."""
    bundles, size = snapshot.bundles, snapshot.content.size
    hits = bundles.phrases.match(query.phrases.ids)
    rarity = hits.idf + np.log(max(_FEW_MESSAGES / max(bundles.phrases.size, 1), 1))
    quoted: Floats = hits.total(rarity) * np.sqrt(hits.total(np.ones(len(hits.idf))) / bundles.sizes)
    top = top_k_positive(quoted, 20)
    users = snapshot.content.match(np.concatenate([bundles.keys[top], bundles.identifiers[top]]))
    strength = np.tile(quoted[top], 2) / np.sqrt(np.maximum(users.frequencies, 1))
    return {
        "message.bundled": group_maxima(users.documents, strength[users.terms], size),
        "message.all_bundled": users.total(strength),
    }
