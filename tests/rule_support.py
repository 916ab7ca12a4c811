"""Runs the rules on the members of a class."""

import re

from bugsieve.java.source import Source
from bugsieve.repair.findings import inspector_for
from support import in_class


def sides(text):
    """Returns the wrong and the right version of a text in which each bug is written `«wrong→right»`."""
    return [re.sub("«(.*?)→(.*?)»", side, text, flags=re.DOTALL) for side in (r"\1", r"\2")]


def findings(members, header="class A", path=None):
    """Returns each finding's rule, with the members as its fix leaves them, or with None. No JDK is used."""
    source = Source(in_class(members, header).encode(), path=path)
    assert not source.root.has_error
    found = []
    for method in source.methods_and_initializers:
        for finding in inspector_for(()).inspect(method).findings:
            text = method.file_with(finding.fix.fixed).decode() if finding.fix else None
            found.append((finding.rule, text and text.removeprefix(f"{header} {{\n").removesuffix("\n}\n")))
    return found


def rules(*args):
    return [rule for rule, _ in findings(*args)]


def fixed(*args):
    ((_, text),) = findings(*args)
    return text
