"""The signals as the papers define them, with past reports as the history instead of commit messages."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from bugsieve.arrays import Floats, group_maxima, group_sums, scale_by_max, top_k
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.postings import Postings, documents_of, entries, terms_of
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.index.terms import words_of
from bugsieve.localize.query import build_query
from bugsieve.localize.rankers.semirfl import SIGNALS, signal_inputs
from bugsieve.localize.report import parse_report
from models.localize.reports import LabelledReport

TEXTUAL, *METADATA = SIGNALS
SIMILAR_BUGS = "similar.bugs"
_DAYS_A_MONTH = 30.4
_FILES_WITH_METHODS = 300


class ReportHistory:
    """A project's reports.

    One is history for another only if its fix is an ancestor of the other's commit.
    """

    def __init__(self, reports: Sequence[LabelledReport]) -> None:
        self._fixes = [report.fix_commit for report in reports]
        self._titles = [words_of(report.summary.encode()).tobytes() for report in reports]
        self._texts = [words_of(report.text.encode()).tobytes() for report in reports]

    def evidence(self, report: LabelledReport, snapshot: Snapshot) -> Evidence:
        """Returns the product's evidence, with the history signals computed from past reports."""
        evidence = Evidence(snapshot, build_query(parse_report(report.text)))
        history, size, words = snapshot.history, len(snapshot.files.paths), evidence.query.words
        commits = history.numbers(self._fixes)
        earlier = np.flatnonzero(commits >= 0)
        commits = commits[earlier]
        files, fixers = history.changes_of(commits)

        titles = Postings.of_texts([self._titles[number] for number in earlier]).words
        titled, places = history.changes_of(commits[documents_of(titles)])
        summaries = Postings(entries(terms_of(titles)[places], titled), size)
        texts = Postings.of_texts([self._texts[number] for number in earlier])
        shares = texts.match(words.ids).cosine(words.counts) / history.sizes[commits]
        evidence.file_signals |= {
            "fixed.recency": group_maxima(files, 1 / (history.days[commits[fixers]] + 1), size),
            "often.fixes": group_sums(files, None, size),
            "similar.filtering": summaries.match(words.ids).rvsm(words.counts),
            SIMILAR_BUGS: group_sums(files, shares[fixers], size),
        }
        return evidence


def ablated_inputs(evidence: Evidence, removed: Sequence[str]) -> Floats:
    """Returns SemirFL's inputs for every file, with the `removed` signals set to zero."""
    return np.where([name in removed for name in 2 * SIGNALS], 0, signal_inputs(evidence))


def _cosine(evidence: Evidence) -> Floats:
    return evidence.text.words.cosine(evidence.query.words.counts)


def bug_locator_inputs(evidence: Evidence) -> Floats:
    """Returns two signals for every file: rVSM, and the similarity of the reports that it was fixed for.

    The length factor is the released tool's, which favours long files far more than the papers' formula.
    """
    lengths = evidence.snapshot.content.lengths
    low, high = max(lengths.mean() - 3 * lengths.std(), 0), lengths.mean() + 3 * lengths.std() + 1e-9
    factor = expit(6 * np.maximum(lengths - low, 0) / (high - low))
    return scale_by_max(np.column_stack([factor * _cosine(evidence), evidence.file_signals[SIMILAR_BUGS]]))


def learning_to_rank_inputs(evidence: Evidence) -> Floats:
    """Returns six signals for every file.

    They are its cosine similarity, its best method's score, and the four metadata signals, with recency in
    months.
    """
    signals = evidence.file_signals
    cosine = _cosine(evidence)
    nearest, methods = top_k(cosine, _FILES_WITH_METHODS), np.zeros(len(cosine))
    methods[nearest] = evidence.methods_of(nearest).signals["method.prose"]
    days = 1 / np.maximum(signals["fixed.recency"], 1e-9) - 1
    recency = 1 / (days // _DAYS_A_MONTH + 1)
    return np.column_stack([cosine, methods, recency, *(signals[name] for name in METADATA[1:])])
