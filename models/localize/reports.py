"""The labelled reports: which project each belongs to, and which may be used for what."""

import lzma
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import msgspec

from bugsieve.java.source import Source
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.workspace.git import run
from models.mining.projects import find_clone, folder_name

GENLOC = ("aspectj-fulltext", "birt", "eclipse-ui", "jdt-ui", "swt", "tomcat-fulltext")
SEMIRFL = ("eclipse-ui", "aspectj", "tomcat", "swt")
GITHUB = "github-issues"
TRAINING_ONLY_SETS = (
    *("activemq", "zookeeper", "storm", "hadoop-common", "hadoop-hdfs", "hadoop-mapreduce", "hadoop-yarn"),
    *("commons-lang", "commons-math", "commons-csv", "closure-compiler"),
)
VALIDATION_REPORTS = 200
FOLDS = {
    "shipped": ("tomcat",),
    "a": ("aspectj", "jdt-ui", "spring-projects/spring-ai"),
    "b": ("birt", "eclipse-ui", "JabRef/jabref"),
    "c": ("swt",),
}
"""The projects that each fold of the default ranker holds out. The smaller ones on GitHub join `c`."""


class LabelledReport(msgspec.Struct, frozen=True):
    id: str
    summary: str
    description: str
    repo: str
    fix_commit: str
    base_commit: str
    fixed_files: list[str]

    @property
    def text(self) -> str:
        return f"{self.summary}\n{self.description}"


class _GenlocSplit(msgspec.Struct):
    test_ids: list[str]


def read_reports(data: Path, name: str) -> list[LabelledReport]:
    """Returns a set's reports, oldest first."""
    return msgspec.json.Decoder(LabelledReport).decode_lines(
        lzma.decompress((data / f"{name}.jsonl.xz").read_bytes())
    )


def project_of(name: str) -> str:
    return "hadoop" if name.startswith("hadoop") else name.removesuffix("-fulltext")


def fold_of(name: str) -> str:
    """Returns the fold that holds out a set or a repository, or "" if it is used only for training."""
    folds = (fold for fold, projects in FOLDS.items() if project_of(name) in projects)
    return next(folds, "c" if "/" in name else "")


def genloc_ids(data: Path, name: str) -> list[str]:
    peers = msgspec.json.decode(
        lzma.decompress((data / "peer-hits.json.xz").read_bytes()), type=dict[str, _GenlocSplit]
    )
    return peers[project_of(name)].test_ids


def newest_fifth(reports: list[LabelledReport]) -> list[LabelledReport]:
    return reports[-round(len(reports) / 5) :]


def non_test_reports(data: Path, name: str) -> list[LabelledReport]:
    """Returns the reports that are in no test set. The newest of them are the validation sample."""
    reports = read_reports(data, name)
    if name not in GENLOC:
        return reports if name in TRAINING_ONLY_SETS else []
    tested = {*genloc_ids(data, name), *(report.id for report in newest_fifth(reports))}
    return [report for report in reports if report.id not in tested]


def replay(reports: list[LabelledReport], clones: Path) -> Iterator[tuple[LabelledReport, Snapshot]]:
    """Yields each report with its project just before the fix, in commit order, which is fastest to index."""
    for repo, group in groupby(sorted(reports, key=lambda report: report.repo), lambda report: report.repo):
        if not (clones / folder_name(repo)).is_dir():
            continue
        pending = list(group)
        root = find_clone(clones, repo).root
        bases = "".join(f"{report.base_commit}\n" for report in pending).encode()
        order = run(root, "rev-list", "--no-walk", "--reverse", "--stdin", stdin=bases).decode().split()
        places = {commit: place for place, commit in enumerate(order)}
        index = Index(root)
        index.at(order[-1])  # reads the history in one go; a snapshot sees only its own ancestors
        for done, report in enumerate(sorted(pending, key=lambda report: places[report.base_commit])):
            yield report, index.at(report.base_commit)
            if done % 50 == 0:
                index.save()
        index.save()


def changed_method_lines(report: LabelledReport, clones: Path) -> dict[str, set[int]]:
    """Returns, for each fixed file, the first line of each method that the fix changed or removed."""
    paths = report.fixed_files
    names = [f"{commit}:{path}" for path in paths for commit in (report.base_commit, report.fix_commit)]
    blobs = [Source(data or b"") for data in find_clone(clones, report.repo).blobs(names)]
    changed = {}
    for path, old, new in zip(paths, blobs[::2], blobs[1::2], strict=True):
        old_texts, new_texts = ({method.data for method in source.methods} for source in (old, new))
        rewritten = {method.words for method in new.methods if method.data not in old_texts}
        changed[path] = {m.line for m in old.methods if m.data not in new_texts and m.words not in rewritten}
    return changed
