"""Signals for each method of the shortlisted files, and their maxima as signals for the file."""

from functools import cached_property

import numpy as np

from bugsieve.arrays import Floats, Ints, group_maxima, group_sums, row_ids, scale_by_max
from bugsieve.localize.index.documents import outline_bytes, read_outline
from bugsieve.localize.index.postings import bm25_tf, counts_of, documents_of, terms_of
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.index.terms import name_term
from bugsieve.localize.query import Query
from bugsieve.localize.signals import Signals
from bugsieve.localize.signals.mentions import MentionSignals
from bugsieve.localize.signals.text import TextSignals

_TYPICAL_LENGTH = 120


class MethodSignals:
    """Holds the methods of all candidates in one array, file after file."""

    def __init__(
        self, snapshot: Snapshot, query: Query, text: TextSignals, mentions: MentionSignals, candidates: Ints
    ) -> None:
        self._candidates: list[int] = candidates.tolist()
        self.outlines = list(
            map(read_outline, snapshot.per_file_cache("outline", outline_bytes, self._candidates))
        )
        sizes = np.array([len(outline.columns) for outline in self.outlines])
        self.starts = np.cumsum(sizes) - sizes
        self.files = row_ids(sizes)
        """For each method, the index of its file among the candidates."""
        self._columns = np.concatenate([outline.columns for outline in self.outlines])
        self.scores = self._text_signals(query, text) | self._mention_signals(
            snapshot, query, mentions, candidates
        )
        """Each signal, with one value for each method."""
        count = len(candidates)
        self.signals: Signals = {name: group_maxima(self.files, v, count) for name, v in self.scores.items()}
        self.signals["method.matching"] = group_sums(
            self.files, scale_by_max(self.scores["method.prose"]) ** 4, count
        )
        self.signals["method.all_named"] = group_sums(self.files, self.scores["defines.named"], count)
        self.signals["size.methods"] = sizes.astype(np.float64)

    def _text_signals(self, query: Query, text: TextSignals) -> Signals:
        kinds = (query.words, query.names, query.pairs)
        ids = np.concatenate([terms.ids for terms in kinds])
        idf = np.concatenate(
            [text.words.idf * (0.2 + 1.5 * text.reliability), text.names.idf / 2, text.pairs.idf / 2]
        )
        title, prose = (
            np.concatenate([getattr(t, part) for t in kinds]) * idf for part in ("title", "prose")
        )

        keys = np.concatenate([outline.entries for outline in self.outlines])
        ends = np.cumsum([len(outline.entries) for outline in self.outlines])
        maybe = np.zeros(1 << 16, bool)  # a filter on half of each term spares most of the searching
        maybe[ids & 0xFFFF] = True
        places = np.flatnonzero(maybe.take(keys.view(np.uint16)[2::4]))
        term = np.minimum(ids.searchsorted(terms_of(keys)[places]), len(ids) - 1)
        exact = ids[term] == terms_of(keys)[places]
        places, term = places[exact], term[exact]
        found = keys[places]
        first = np.repeat(self.starts, np.diff(places.searchsorted(ends), prepend=0))
        document = 2 * first + documents_of(found)

        lengths = np.ones((len(self.files), 2))
        lengths[:, 0] = self._columns[:, 4] / _TYPICAL_LENGTH
        tf = bm25_tf(counts_of(found), lengths.ravel().take(document))
        in_title, in_prose = (group_sums(document, w[term] * tf, lengths.size) for w in (title, prose))
        return {
            "method.title": in_title[::2],
            "method.prose": in_prose[::2],
            "method.name_title": in_title[1::2],
            "method.name_prose": in_prose[1::2],
        }

    def _mention_signals(
        self, snapshot: Snapshot, query: Query, mentions: MentionSignals, candidates: Ints
    ) -> Signals:
        _, first, last, names, _ = self._columns.T
        written = np.array([name_term(call.encode()) for call in mentions.calls], np.uint32)
        named = np.isin(names, np.concatenate([written, query.names.ids[query.names.prose > 0]]))
        named &= names != snapshot.files.name_terms[candidates][self.files]  # constructors
        rarity = np.zeros(len(names))
        _, same, name_groups = np.unique(names[named], return_inverse=True, return_counts=True)
        rarity[named] = 1 / np.sqrt(name_groups[same])
        titled = np.isin(names, query.names.ids[query.names.title > 0])
        member, traced, linked = np.zeros((3, len(names)))
        for place, file in enumerate(candidates.tolist()):
            if file not in mentions.members and file not in mentions.frames and file not in mentions.lines:
                continue
            own = self.of_file(place)
            for name in mentions.members.get(file, ()):
                member[own][names[own] == name_term(name.encode())] = 1
            for order, (frame, depth) in enumerate(list(dict.fromkeys(mentions.frames.get(file, ())))[:20]):
                holds = (first[own] <= frame.line) & (frame.line <= last[own])
                same_name = names[own] == name_term(frame.method.encode(errors="replace"))
                traced[own] = np.maximum(traced[own], same_name * (1 + holds) / (2 * depth + order))
            for number in mentions.lines.get(file, ())[:20]:
                linked[own][(first[own] <= number) & (number <= last[own])] = 1
        return {
            "defines.named": rarity,
            "defines.in_title": rarity * titled,
            "defines.member": member,
            "trace.method": traced,
            "link.line": linked,
        }

    def place_of(self, file: int) -> int:
        return self._candidates.index(file)

    def of_file(self, place: int) -> slice:
        return slice(self.starts[place], self.starts[place] + len(self.outlines[place].columns))

    @cached_property
    def _table(self) -> Floats:
        return np.array([*self.scores.values(), self._columns[:, 4]], np.float32)

    def inputs(self, place: int) -> Floats:
        """Returns the method ranker's inputs for the methods of one candidate."""
        table = self._table[:, self.of_file(place)].T
        return np.hstack([np.log1p(table), scale_by_max(table)])
