"""The files in which a confined run lists what it did. Each entry ends with a NUL."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from bugsieve.errors import ConfinementError

_MOST_NAMED = 5
_HARMLESS = re.compile(
    r"^/proc/\d+/|^/dev/(?:tty|dtracehelper)$|/hsperfdata_|/\.(?:java|attach)_pid\d"
    r"|/\.(?:userPrefs|systemPrefs)\b|/\.java(?:$|/fonts)|/fontconfig\b|/\.cache(?:$|/JNA)|/__pycache__\b"
    r"|/\.oracle_jre_usage|\.lastUpdated$|/resolver-status\.properties$|/_remote\.repositories$"
    r"|/repository/\.locks\b|/caches/modules-2/metadata-[\d.]+/[\w-]+\.bin$"
    r"|^the socket .*(?:/nscd/|/run/systemd/|/sss/pipes/|/avahi-daemon/|/dev/log$|/syslog$)"
)
"""What the JVM, the C library, Maven, Gradle and common libraries try, and do without."""


def add_entry(journal: str, text: str) -> None:
    with open(journal, "ab") as file:
        file.write(os.fsencode(text) + b"\0")


def take_entries(journal: Path) -> list[str]:
    """Returns the distinct entries, and empties the file."""
    if not journal.exists() or not journal.stat().st_size:
        return []
    with journal.open("r+b") as file:
        entries = os.fsdecode(file.read()).split("\0")
        file.truncate(0)
    return list(dict.fromkeys(filter(None, entries)))


def take_denials(journal: Path) -> list[str]:
    """Returns the denials that the user should hear of, and empties the file."""
    return [what for what in take_entries(journal) if not _HARMLESS.search(what.replace(os.sep, "/"))]


def refuse_denials(denied: Sequence[str]) -> None:
    """Raises ConfinementError, which names the first few, if there are any."""
    if denied:
        named = ", ".join(" ".join(what.splitlines()) for what in denied[:_MOST_NAMED])
        more = f" and {len(denied) - _MOST_NAMED:,} more" if len(denied) > _MOST_NAMED else ""
        raise ConfinementError(f"the tests tried to reach outside their copy of the project: {named}{more}")
