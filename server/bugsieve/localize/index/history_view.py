"""The history up to one commit, mapped onto that commit's files. Later commits in the log never leak in."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bugsieve.arrays import Flags, Floats, Ints, Ragged, group_maxima, group_sums, row_ids
from bugsieve.localize.index.commitlog import CommitLog, issue_term, message_terms
from bugsieve.localize.index.files import FileTable
from bugsieve.localize.index.postings import Postings, documents_of, entries, terms_of
from bugsieve.localize.issues import Issue

DAY = 86_400
_ISSUE_TEXT = 1000


class HistoryView:
    """Numbers commits from the oldest. Only those that changed Java code and are no housekeeping count."""

    def __init__(
        self, log: CommitLog, tip: str | None, files: FileTable, issues: Sequence[Issue] = ()
    ) -> None:
        arrays = log.arrays
        ancestors = log.ancestors(tip) if tip else np.zeros(0, np.intp)
        self._log = log
        self._size = len(files.paths)
        self.now = int(arrays.times[log.rows[tip]]) if tip else 0
        self.rows = ancestors[arrays.sizes[ancestors] > 0]
        self.sizes = arrays.sizes[self.rows]
        self.days: Floats = np.maximum(self.now - arrays.times[self.rows], 0) / DAY
        self.fixes: Flags = arrays.fixes[self.rows]
        self.messages = self._read_messages(issues)

        place = np.full(len(arrays.times), -1)
        place[ancestors] = np.arange(len(ancestors))
        current_file = _follow_renames(log, place, files)
        changed = current_file[arrays.changed.rows(self.rows)[0]]
        self.commits: Ints = row_ids(self.sizes)[changed >= 0]
        """Parallel to `files`: one entry for each change to a file that still exists, oldest first."""
        self.files: Ints = changed[changed >= 0]
        self._by_commit = Ragged(self.files, np.bincount(self.commits, minlength=len(self.rows)))
        by_file = np.sort(self.files << 32 | self.commits) & 0xFFFFFFFF
        self._by_file = Ragged(by_file, np.bincount(self.files, minlength=self._size))

        added, paths = arrays.additions[place[arrays.additions[:, 0]] >= 0].T
        days = np.maximum(self.now - arrays.times[added], 0) / DAY + 1
        self.ages = group_maxima(current_file[paths] + 1, days, self._size + 1)[1:]
        """Days since each file was added, plus one; 0 if that is before the history starts."""

    def _read_messages(self, issues: Sequence[Issue]) -> Postings:
        """Indexes the commit messages. One that names an imported issue is a fix, and gains its text."""
        texts = list(map(self._log.columns.terms.__getitem__, self.rows.tolist()))
        messages = Postings.of_texts(texts)
        if not issues:
            return messages
        links = messages.match(np.array([issue_term(issue.key.encode()) for issue in issues]))
        for issue, commit in zip(links.terms, links.documents, strict=True):
            texts[commit] += message_terms(f"{issues[issue].title}\n{issues[issue].body[:_ISSUE_TEXT]}")
            self.fixes[commit] = True
        return Postings.of_texts(texts)

    def commit(self, number: int) -> tuple[str, str, int]:
        """Returns a commit's id, subject and time."""
        columns, row = self._log.columns, self.rows[number]
        return columns.ids[row], columns.subjects[row], columns.times[row]

    def numbers(self, commits: Sequence[str]) -> Ints:
        """Returns the number of each commit id, or -1 if it is not among those that count."""
        numbers = np.full(len(self._log.rows) + 1, -1)
        numbers[self.rows] = np.arange(len(self.rows))
        return numbers[[self._log.rows.get(commit, -1) for commit in commits]]

    def per_file(self, weights: Floats | Flags) -> Floats:
        """Returns, for each file, the sum of the weights of the commits that changed it."""
        return group_sums(self.files, weights.take(self.commits), self._size)

    def changes_of(self, commits: Ints) -> tuple[Ints, Ints]:
        """Returns the files that these commits changed, each with the index of its commit in `commits`."""
        return self._by_commit.rows(commits)

    def commits_of(self, files: Ints) -> tuple[Ints, Ints]:
        """Returns the commits that changed these files, each with the index of its file in `files`."""
        return self._by_file.rows(files)

    @cached_property
    def last_change(self) -> Ints:
        """Each file's newest commit, or -1."""
        return group_maxima(self.files, self.commits + 1, self._size).astype(np.intp) - 1

    @cached_property
    def last_fix(self) -> Ints:
        return (
            group_maxima(self.files, (self.commits + 1) * self.fixes[self.commits], self._size).astype(
                np.intp
            )
            - 1
        )

    @cached_property
    def messages_by_file(self) -> Postings:
        """An index with one document for each file: the words of its commits' messages."""
        words = self.messages.words
        files, places = self.changes_of(documents_of(words))
        return Postings(entries(terms_of(words).take(places), files), self._size)


def _follow_renames(log: CommitLog, place: Ints, files: FileTable) -> Ints:
    """Returns, for each path in the log, the number of the file that it has become, or -1.

    `place` gives each commit's position among the ancestors, and is -1 for any other commit.
    """
    count = len(log.columns.paths)
    current_file = np.full(count + 1, -1)
    current_file[[log.path_numbers.get(path, count) for path in files.paths]] = np.arange(len(files.paths))
    current_file = current_file[:count]
    renames = log.arrays.renames[place[log.arrays.renames[:, 0]] >= 0]
    _, old, new = renames[np.argsort(-place[renames[:, 0]], kind="stable")].T
    old, newest = np.unique(old, return_index=True)
    target = np.arange(count)
    target[old] = np.where(current_file[old] >= 0, old, new[newest])
    for _ in range(6):  # each round doubles the length of the chains that are followed
        target = target[target]
    # A move made in two commits, or with a rewrite, is no rename to git. The name still tells.
    lost = np.flatnonzero((current_file < 0) & (target == np.arange(count)))
    current_file[lost] = [files.unique_names.get(log.arrays.names[path], -1) for path in lost.tolist()]
    return current_file[target]
