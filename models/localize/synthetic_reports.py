"""Synthetic reports that hold only a quoted message or a link, whose right files follow from the code itself.

People paste these, but trackers hold too few for a ranker to learn that one such clue outweighs the history.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bugsieve.java.paths import is_test
from bugsieve.localize.index.documents import is_indexed, is_java
from bugsieve.workspace.trees import CommitTree
from models.localize.reports import LabelledReport
from models.mining.projects import find_clone, folder_name, read_projects

SYNTHETIC_SET = "drills"
SYNTHETIC_PROJECTS = (
    *(
        "apache/jmeter",
        "apache/openjpa",
        "jenkinsci/jenkins",
        "igniterealtime/Openfire",
        "gitblit-org/gitblit",
    ),
    *(
        "apache/shiro",
        "brettwooldridge/HikariCP",
        "dropwizard/dropwizard",
        "resteasy/resteasy",
        "zxing/zxing",
    ),
)
_REPORTS_PER_KIND = 25
_LITERAL = re.compile(r'"([^"\\\n]{4,200})"')
_ENTRY = re.compile(r"^([\w.-]+) *[=:] *([^\\\n]+)$", re.MULTILINE)
_TEMPLATES = (
    "{}",
    'I get "{}"',
    "Error after the upgrade\nSince yesterday the log fills up with this:\n"
    "```\n2024-01-02 10:11:12 ERROR {}\n```",
    "Unexpected message\nOur users see the following, although nothing has changed on our side.\n"
    "{}\nAny idea why?",
    "Fehler beim Start\nWir bekommen immer diese Meldung: {}",
)


def _clues(texts: dict[str, str]) -> Iterator[dict[str, set[str]]]:
    """Yields the clues of each kind (literals, bundle messages, links), with the files that they point at."""
    users: dict[str, set[str]] = defaultdict(set)
    code = [path for path in texts if is_java(path) and not is_test(path)]
    for path in code:
        for literal in _LITERAL.findall(texts[path]):
            users[literal].add(path)
    entries = (entry for path, text in texts.items() if not is_java(path) for entry in _ENTRY.findall(text))
    bundled = {re.sub(r"\{\d\}", "42", message): users.get(key, set()) for key, message in entries}
    for messages in (users, bundled):
        yield {
            text: files
            for text, files in messages.items()
            if len(re.findall("[a-z]{2,} ", text)) > 3 and 0 < len(files) < 3
        }
    yield {f"https://example.com/a/b/blob/main/{path}#L40": {path} for path in code[:: len(code) // 8 + 1]}


def synthetic_reports(clones: Path) -> list[LabelledReport]:
    reports, rng = [], random.Random(0)
    for project in read_projects():
        if project.name not in SYNTHETIC_PROJECTS or not (clones / folder_name(project.name)).is_dir():
            continue
        repository = find_clone(clones, project.name)
        tree = CommitTree(repository, is_indexed)
        tree.move(project.commit)
        contents = (
            (data or b"").decode(errors="replace") for data in repository.blobs(list(tree.blobs.values()))
        )
        for clues in _clues(dict(zip(tree.blobs, contents, strict=True))):
            for clue in rng.sample(sorted(clues), min(_REPORTS_PER_KIND, len(clues))):
                text, commit = rng.choice(_TEMPLATES).format(clue), project.commit
                reports.append(
                    LabelledReport(text, text, "", project.name, commit, commit, sorted(clues[clue]))
                )
    return reports
