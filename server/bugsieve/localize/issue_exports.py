"""Reads issue trackers' exports: the JSON of `gh issue list`, and JIRA's CSV."""

import csv
import io
import re
from datetime import UTC

import msgspec
from dateutil import parser

from bugsieve.errors import InputError
from bugsieve.localize.issues import Issue

MAX_EXPORT_BYTES = 500_000_000
_HEADER = re.compile(r"^(?=.*\bkey\b).*\bsummary\b", re.IGNORECASE | re.MULTILINE)
_GH = "`gh issue list --state all --limit 5000 --json number,title,body,createdAt`"


class _GitHubIssue(msgspec.Struct, rename="camel"):
    number: int
    title: str
    body: str | None = None
    created_at: str | None = None


def read_export(text: str) -> list[Issue]:
    return _from_github(text) if text.lstrip().startswith(("[", "{")) else _from_jira(text)


def _from_github(text: str) -> list[Issue]:
    try:
        listed = msgspec.json.decode(text, type=list[_GitHubIssue])
    except msgspec.DecodeError as error:
        raise InputError(f"not the output of {_GH}: {error}") from None
    return [Issue(f"#{one.number}", one.title, one.body or "", _time(one.created_at)) for one in listed]


def _from_jira(text: str) -> list[Issue]:
    """JIRA lets its user choose the delimiter, and a spreadsheet may put rows above the header."""
    csv.field_size_limit(MAX_EXPORT_BYTES)
    text = text[header.start() :] if (header := _HEADER.search(text, 0, 100_000)) else ""
    delimiter = max(",;\t|", key=text.partition("\n")[0].count)
    try:
        rows = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, restval="", strict=True)
        rows.fieldnames = [name.strip().lower().replace("issue key", "key") for name in rows.fieldnames or ()]
        if not {"key", "summary"} <= set(rows.fieldnames):
            raise InputError(
                f"neither JIRA's CSV, with the columns Issue key and Summary, nor the output of {_GH}"
            )
        return [
            Issue(row["key"].strip(), row["summary"], row.get("description", ""), _time(row.get("created")))
            for row in rows
            if row["key"].strip()
        ]
    except csv.Error as error:
        raise InputError(f"the CSV is damaged near line {rows.line_num}: {error}") from None


def _time(written: str | None) -> int | None:
    """A date that cannot be read only keeps its issue out of rankings at past commits."""
    try:
        moment = parser.parse(written or "")
    except (ValueError, OverflowError):
        return None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
