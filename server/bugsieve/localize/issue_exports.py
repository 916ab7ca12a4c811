"""Reads issue trackers' exports: the JSON of `gh issue list`, and JIRA's CSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from bugsieve.errors import InputError
from bugsieve.localize.issue_dates import DateCell, looks_like_date, read_dates
from bugsieve.localize.issues import Issue

MAX_EXPORT_BYTES = 500_000_000
_GH = "`gh issue list --state all --limit 5000 --json number,title,body,createdAt`"
_JSON_START = re.compile(r"\s*+(?:\{|\[\s*+(?:[{\]]|\Z))")
_DELIMITERS = ",;\t|"
_MAX_HEADER_LINE, _MAX_HEADER_CHARS = 100, 1_000_000
_KEY = re.compile(r"\S*\d")
_JIRA_KEY = re.compile(r"[A-Z][A-Z0-9_]*-\d+")
# JIRA writes the header in its user's language. The English name comes first.
_COLUMN_NAMES = {
    "key": "issue key|key|work item key|vorgangsschlüssel|schlüssel|clé de ticket|clé"
    "|clave de incidencia|clave|chiave ticket|chave da item|chave do item|chave"
    "|ключ проблемы|ключ запроса|課題キー|问题关键字",
    "summary": "summary|zusammenfassung|résumé|resumen|riepilogo|resumo|тема|要約|概要",
    "description": "description|beschreibung|descripción|descrizione|descrição|описание|説明|描述",
    "created": "created|erstellt|création|creada|creati|criado|создано|作成日|创建日期",
}
_COLUMNS = {name: column for column, names in _COLUMN_NAMES.items() for name in names.split("|")}
_RENAME = "Rename the columns to Issue key, Summary, Description and Created, or export in English"


class _GitHubIssue(msgspec.Struct):
    number: int
    title: str
    body: str | None = None
    created_at: str | None = msgspec.field(default=None, name="createdAt")
    rest_created_at: str | None = msgspec.field(default=None, name="created_at")
    """As `gh api` spells it."""


class _Row(NamedTuple):
    key: str
    title: str
    body: str
    created: DateCell


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]

    @property
    def columns(self) -> dict[str, int]:
        """The position of each column that is read."""
        columns: dict[str, int] = {}
        for position, name in enumerate(self.names):
            if column := _COLUMNS.get(" ".join(name.lower().replace("_", " ").split())):
                columns.setdefault(column, position)
        return columns


def read_export(text: str, date_order: str | None = None) -> list[Issue]:
    """`date_order`, which is `dmy`, `mdy` or `ymd`, says how to read dates such as 05/03/2024."""
    rows = list(_github_rows(text) if _JSON_START.match(text) else _jira_rows(text))
    dates = read_dates([row.created for row in rows], date_order)
    return [Issue(row.key, row.title, row.body, created) for row, created in zip(rows, dates, strict=True)]


def _github_rows(text: str) -> Iterator[_Row]:
    try:
        issues = msgspec.json.decode(text, type=list[_GitHubIssue])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"not the output of {_GH}: {error}") from None
    for issue in issues:
        created = DateCell(f"issue #{issue.number}", issue.created_at or issue.rest_created_at or "")
        yield _Row(f"#{issue.number}", issue.title, issue.body or "", created)


def _jira_rows(text: str) -> Iterator[_Row]:
    csv.field_size_limit(MAX_EXPORT_BYTES)
    header = _find_header(text)
    columns = header.columns
    is_english = header.names[columns["summary"]].strip().lower() == "summary"
    for line, cells in _records(text, header):
        values = {column: cells[position] for column, position in columns.items() if position < len(cells)}
        key = values.get("key", "").strip()
        if not _KEY.fullmatch(key):  # an empty row, a repeated header or a footer
            if key and any(_JIRA_KEY.fullmatch(cell.strip()) for cell in cells):
                raise InputError(f'line {line}: "{key[:80]}" is no issue key. {_quote_advice(header)}')
            continue
        if any(map(str.strip, cells[len(header.names) :])):
            raise InputError(f"line {line} has more cells than the header. {_quote_advice(header)}")
        if "created" not in columns and not is_english and any(map(looks_like_date, cells)):
            raise InputError(f"line {line} has a date, but no column is named Created. {_RENAME}")
        created = DateCell(f"line {line}", values.get("created", ""))
        yield _Row(key, values.get("summary", ""), values.get("description", ""), created)


def _quote_advice(header: _Header) -> str:
    return f"Put a cell that holds {header.delimiter!r} in double quotes"


def _records(text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Yields the rows below the header, each with the line on which it starts."""
    lines = islice(io.StringIO(text, newline=""), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, strict=True, skipinitialspace=True)
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"the CSV is damaged near line {line}: {error}") from None


def _find_header(text: str) -> _Header:
    """JIRA lets its user choose the delimiter, and a spreadsheet may put rows above the header."""
    lines = list(islice(io.StringIO(text[:_MAX_HEADER_CHARS], newline=""), _MAX_HEADER_LINE))
    candidates = [
        _Header(number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for number, line in enumerate(lines, 1)
        for delimiter in _DELIMITERS
    ]
    for header in candidates:
        if {"key", "summary"} <= header.columns.keys():
            return header
    if not text.strip():
        raise InputError("the file is empty")
    first_issue = next((row for row in candidates if any(map(_JIRA_KEY.fullmatch, row.names))), None)
    above = [row for row in candidates if first_issue and row.line < first_issue.line]
    if header_like := max(reversed(above), key=lambda row: len(row.names), default=None):
        missing = "Summary" if "key" in header_like.columns else "Issue key"
        names = ", ".join(header_like.names[:4])[:120]
        raise InputError(f"the header on line {header_like.line} ({names}) has no {missing}. {_RENAME}")
    if first_issue:
        raise InputError(
            "the header is missing. Add a first line that names the columns Issue key and Summary"
        )
    raise InputError(f"neither JIRA's CSV, with the columns Issue key and Summary, nor the output of {_GH}")
