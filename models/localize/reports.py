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
UNCOUNTED = (
    *("activemq", "zookeeper", "storm", "hadoop-common", "hadoop-hdfs", "hadoop-mapreduce", "hadoop-yarn"),
    *("commons-lang", "commons-math", "commons-csv", "closure-compiler"),
)
TUNING_REPORTS = 200
FOLDS = {
    "shipped": ("tomcat",),
    "a": ("aspectj", "jdt-ui", "spring-projects/spring-ai"),
    "b": ("birt", "eclipse-ui", "JabRef/jabref"),
    "c": ("swt",),
}
"""The projects that each model of the default ranker never sees. The smaller ones on GitHub join the last."""


class Labelled(msgspec.Struct, frozen=True):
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


class _Peers(msgspec.Struct):
    test_ids: list[str]


def read_reports(data: Path, name: str) -> list[Labelled]:
    """Oldest first."""
    return msgspec.json.Decoder(Labelled).decode_lines(
        lzma.decompress((data / f"{name}.jsonl.xz").read_bytes())
    )


def project_of(name: str) -> str:
    return "hadoop" if name.startswith("hadoop") else name.removesuffix("-fulltext")


def fold_of(name: str) -> str:
    """The fold that holds out a set or a repository, or nothing if it only trains."""
    folds = (fold for fold, projects in FOLDS.items() if project_of(name) in projects)
    return next(folds, "c" if "/" in name else "")


def genloc_ids(data: Path, name: str) -> list[str]:
    peers = msgspec.json.decode(
        lzma.decompress((data / "peer-hits.json.xz").read_bytes()), type=dict[str, _Peers]
    )
    return peers[project_of(name)].test_ids


def newest_fifth(reports: list[Labelled]) -> list[Labelled]:
    return reports[-round(len(reports) / 5) :]


def uncounted(data: Path, name: str) -> list[Labelled]:
    """The reports that no published figure counts. Their newest are the tuning sample."""
    reports = read_reports(data, name)
    if name not in GENLOC:
        return reports if name in UNCOUNTED else []
    counted = {*genloc_ids(data, name), *(report.id for report in newest_fifth(reports))}
    return [report for report in reports if report.id not in counted]


def replay(reports: list[Labelled], clones: Path) -> Iterator[tuple[Labelled, Snapshot]]:
    """Each report with its project just before the fix, in the order that moves the index least."""
    for repo, group in groupby(sorted(reports, key=lambda report: report.repo), lambda report: report.repo):
        if not (clones / folder_name(repo)).is_dir():
            continue
        waiting = list(group)
        root = find_clone(clones, repo).root
        bases = "".join(f"{report.base_commit}\n" for report in waiting).encode()
        order = run(root, "rev-list", "--no-walk", "--reverse", "--stdin", stdin=bases).decode().split()
        places = {commit: place for place, commit in enumerate(order)}
        index = Index(root)
        index.at(order[-1])  # reads the history in one go; a snapshot sees only its own ancestors
        for done, report in enumerate(sorted(waiting, key=lambda report: places[report.base_commit])):
            yield report, index.at(report.base_commit)
            if done % 50 == 0:
                index.save()
        index.save()


def changed_lines(report: Labelled, clones: Path) -> dict[str, set[int]]:
    """For each fixed file, the line of each method that the fix changed or removed."""
    paths = report.fixed_files
    names = [f"{commit}:{path}" for path in paths for commit in (report.base_commit, report.fix_commit)]
    blobs = [Source(data or b"") for data in find_clone(clones, report.repo).blobs(names)]
    changed = {}
    for path, old, new in zip(paths, blobs[::2], blobs[1::2], strict=True):
        old_texts, new_texts = ({method.data for method in source.methods} for source in (old, new))
        rewritten = {method.words for method in new.methods if method.data not in old_texts}
        changed[path] = {m.line for m in old.methods if m.data not in new_texts and m.words not in rewritten}
    return changed
