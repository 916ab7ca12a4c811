"""SemirFL: two CNNs give a semantic score, which is fused with rVSM and four other signals."""

import re
from pathlib import Path

import numpy as np

from bugsieve.arrays import Floats, Ints, top_k
from bugsieve.inference.runtime import WEIGHTS, Model
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.terms import unpack, words_of
from bugsieve.localize.rankers.default import Shortlist, normalize_signals
from bugsieve.localize.report import Report

INPUT_FORMAT = "semirfl-1"
RERANKED = 200
SIGNALS = ["text.rvsm", "fixed.recency", "often.fixes", "similar.filtering", "class.length"]
"""rVSM, and the paper's BFR, BFF, CFS and CNS."""
FILES = WORDS, REPORT, SOURCE, MATCH, FUSION = (
    "words.bin",
    "report.onnx",
    "source.onnx",
    "match.onnx",
    "fusion.onnx",
)
REPORT_WORDS, STATEMENTS, STATEMENT_WORDS = 64, 128, 6
UNKNOWN_WORDS = 2048

_NOT_CODE = re.compile(rb"^(?:import|package) [^;\n]*;|/\*(?s:.*?)(?:\*/|\Z)|//.*", re.MULTILINE)
_STATEMENT_END = re.compile(rb"[;{}]")
_DECLARATION = re.compile(rb"\b(?:class|interface|enum|public|protected|private|static|void)\b")


def report_terms(report: Report) -> Ints:
    """Returns the terms of the report's first words, padded with 0."""
    words = words_of(report.prose[:2000].encode(errors="replace"))[:REPORT_WORDS]
    return np.pad(words, (0, REPORT_WORDS - len(words)))


def statement_terms(data: bytes) -> bytes:
    """Returns a padded row of word terms for each statement. A long file keeps its declarations first."""
    statements = [
        text
        for text in dict.fromkeys(map(bytes.strip, _STATEMENT_END.split(_NOT_CODE.sub(b"", data))))
        if text
    ]
    kept = sorted(range(len(statements)), key=lambda place: not _DECLARATION.search(statements[place]))
    rows = np.zeros((STATEMENTS, STATEMENT_WORDS), np.uint32)
    for row, place in zip(rows, sorted(kept[:STATEMENTS]), strict=False):
        words = list(dict.fromkeys(words_of(statements[place][:200]).tolist()))[:STATEMENT_WORDS]
        row[: len(words)] = words
    return (rows[rows[:, 0] > 0] if rows.any() else rows[:1]).tobytes()


def word_ids(vocabulary: Ints, terms: Ints) -> Ints:
    """Returns indices into a sorted vocabulary, whose first term is the padding. Unknown words are hashed."""
    places = np.minimum(vocabulary.searchsorted(terms), len(vocabulary) - 1)
    return np.where(vocabulary[places] == terms, places, len(vocabulary) + terms % UNKNOWN_WORDS).astype(
        np.int64
    )


def signal_inputs(evidence: Evidence) -> Floats:
    """Returns the normalized signals of every file."""
    table = np.column_stack([evidence.file_signals[name] for name in SIGNALS])
    return normalize_signals(table) * evidence.history.signal_weights(2 * SIGNALS)


class SemirFL:
    """Without `cnns` it is the paper's ablation, which ranks on the five signals alone."""

    def __init__(
        self, folder: Path = WEIGHTS / "semirfl", cnns: bool = True, reranked: int = RERANKED
    ) -> None:
        model = Model(folder, INPUT_FORMAT, FILES)
        self._vocabulary = unpack(model.files[WORDS])
        self._report, self._source, self._match, self._fusion = map(model.graph, FILES[1:])
        self._cache_name = f"vector {model.manifest.checksums[SOURCE][:16]}"
        self._cnns, self._reranked = cnns, reranked

    def _vector(self, data: bytes) -> bytes:
        ids = word_ids(self._vocabulary, unpack(statement_terms(data))).reshape(1, -1, STATEMENT_WORDS)
        return self._source(ids=ids)[0].tobytes()

    def _semantic_scores(self, evidence: Evidence, files: Ints) -> Floats:
        """Returns the CNNs' similarity between the report and each of these files."""
        stored = evidence.snapshot.per_file_cache(self._cache_name, self._vector, files.tolist())
        sources = np.frombuffer(b"".join(stored), np.float32).reshape(1, len(files), -1)
        report = self._report(ids=word_ids(self._vocabulary, report_terms(evidence.query.report))[None])[0]
        return self._match(report=report, sources=sources)[0].ravel()

    def shortlist(self, evidence: Evidence) -> Shortlist:
        return self.shortlist_of(evidence, signal_inputs(evidence))

    def shortlist_of(self, evidence: Evidence, inputs: Floats) -> Shortlist:
        plain = self._fusion(inputs=inputs, meaning=np.zeros(len(inputs), np.float32))[0]
        files = top_k(plain, self._reranked)
        meaning = self._semantic_scores(evidence, files) if self._cnns else np.zeros(len(files), np.float32)
        return Shortlist(
            files,
            [*2 * SIGNALS, "meaning.cnn"],
            np.column_stack([inputs[files], meaning]),
            self._score,
            plain,
        )

    def _score(self, inputs: Floats) -> Floats:
        plain, fused = self._fusion(inputs=np.ascontiguousarray(inputs[:, :-1]), meaning=inputs[:, -1].copy())
        return fused if self._cnns else plain
