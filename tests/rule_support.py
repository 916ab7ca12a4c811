"""Runs the rules on the members of a class."""

import re

from bugsieve.java.edits import text_edits
from bugsieve.java.source import Source
from bugsieve.repair.learners.pattern import PatternLearner
from bugsieve.workspace.edits import apply
from support import in_class


def sides(text):
    """Returns the wrong and the right version of a text in which each bug is written `«wrong→right»`."""
    return [re.sub("«(.*?)→(.*?)»", side, text, flags=re.DOTALL) for side in (r"\1", r"\2")]


def findings(members, header="class A", path=None):
    """Returns each finding's rule, with the members as its fix leaves them, or with None."""
    source = Source(in_class(members, header).encode(), path=path)
    assert not source.root.has_error
    found = []
    for method in source.methods_and_initializers:
        for c in PatternLearner().propose(method, None):
            if c.score > 0.5:
                text = method.file_with(apply(method.data, text_edits(method, c.hunks))).decode()
                found.append(
                    (c.rule, text.removeprefix(f"{header} {{\n").removesuffix("\n}\n") if c.hunks else None)
                )
    return found


def rules(*args):
    return [rule for rule, _ in findings(*args)]


def fixed(*args):
    ((_, text),) = findings(*args)
    return text
