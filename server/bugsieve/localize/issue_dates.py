"""Reads the dates of an issue export, with one order of day, month and year for the whole file."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from dateutil import parser

from bugsieve.errors import InputError

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_LANGUAGES = "en de fr es it pt nl da nb sv fi pl cs sk hu ro ru ja ko zh".split()
_NUMERIC = re.compile(r"(\d{1,4})([./-]) ?(\d{1,2})\2 ?(\d{1,4})(?!\d)\.?")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]")
_WORD = re.compile(r"(?:\d{1,2}(?=[月월]))?[^\W\d_]++\.?")
_FIRST_YEAR, _MAX_LENGTH = 1970, 80
_SPREADSHEET_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_NO_DATE = datetime(1, 1, 1)


class DateCell(NamedTuple):
    place: str
    """Where it stands, for messages: `line 3` or `issue #12`."""
    text: str

    def __str__(self) -> str:
        return f'{self.place}: "{self.text[:_MAX_LENGTH]}"'


def read_dates(cells: Sequence[DateCell], order: str | None = None) -> list[int | None]:
    """Returns seconds since 1970 for each cell, or None for an empty one. The default zone is UTC.

    `order`, which is `dmy`, `mdy` or `ymd`, says how to read dates such as 05/03/2024. Without it the
    cells must settle that among them.
    """
    cells = [DateCell(place, " ".join(text.split())) for place, text in cells]
    order = order or _infer_order(cells)
    return [_timestamp(cell, order) if cell.text else None for cell in cells]


def looks_like_date(text: str) -> bool:
    return bool(re.match(r"\d{1,4}[./-][^\s./-]{1,12}\.?[./-]\d{1,4}\b", text.strip()))


def _numeric_date(found: re.Match[str], order: str) -> date | None:
    fields = dict(zip("ymd" if len(found[1]) > 2 else order, found.group(1, 3, 4), strict=True))
    year = int(fields["y"])
    if len(fields["y"]) <= 2:  # no issue was created in the future
        year += 2000 if 2000 + year <= date.today().year else 1900
    try:
        return date(year, int(fields["m"]), int(fields["d"])) if year >= _FIRST_YEAR else None
    except ValueError:
        return None


def _infer_order(cells: Sequence[DateCell]) -> str:
    numeric = [(cell, found) for cell in cells if (found := _NUMERIC.match(cell.text))]
    orders = ["dmy", "mdy"]
    # 24/03/05 is far more often a day first. A year varies less than a day does.
    if len({found[1] for _, found in numeric}) < len({found[4] for _, found in numeric}):
        orders.append("ymd")
    decisive = None
    for cell, found in numeric:
        possible = [order for order in orders if _numeric_date(found, order)]
        if not possible and decisive and any(_numeric_date(found, order) for order in ("dmy", "mdy")):
            raise InputError(
                f"{cell} cannot be {_ORDER_NAMES[orders[0]]}, as the date on {decisive} is. "
                "Write all dates in one order, such as 2024-03-05"
            )
        if possible and possible != orders:
            orders, decisive = possible, cell
    for cell, found in numeric:
        days = {order: day for order in orders if (day := _numeric_date(found, order))}
        if len(set(days.values())) > 1:
            raise InputError(
                f"{cell} may be {' or '.join(f'{day.day} {day:%B %Y}' for day in days.values())}, and no "
                f"other date settles it. Add {' or '.join(f'--date-order {order}' for order in days)}"
            )
    return orders[0]


def _timestamp(cell: DateCell, order: str) -> int:
    text, remedy = cell.text, "Write it as 2024-03-05 14:00, or leave it empty"
    if found := _NUMERIC.match(text):
        if (day := _numeric_date(found, order)) is None:
            raise InputError(f"{cell} is no date with the {_ORDER_NAMES[order]}. {remedy}")
        text = f"{day} {text[found.end() :].removeprefix('T')}"
    elif _SPREADSHEET_SERIAL.fullmatch(text):
        text = str(_SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400)))
    moment = None
    if len(text) <= _MAX_LENGTH:
        moment = _parse(text, bool(found)) or _parse(_to_english(text), bool(found))
    if moment is None:
        raise InputError(f"{cell} cannot be read as a date. {remedy}")
    return int(moment.timestamp())


def _parse(text: str, is_ordered: bool) -> datetime | None:
    # dateutil would guess the order of numbers wherever they stand, as in "Tue 05/03/2024".
    if (
        not is_ordered
        and re.search(r"(?<![\d:./-])\d\d?[ ./-]+\d\d?[ ./-]+\d", text)
        and not _has_month(text)
    ):
        return None
    try:
        moment = parser.parse(text, default=_NO_DATE, tzinfos=lambda name, offset: offset or 0)
        moment.utcoffset()  # raises for an offset of a day or more
    except (ValueError, OverflowError):
        return None
    return moment if moment.year >= _FIRST_YEAR else None


def _has_month(text: str) -> bool:
    return any(map(parser.DEFAULTPARSER.info.month, re.findall("[A-Za-z]+", text)))


def _to_english(text: str) -> str:
    text = _EAST_ASIAN.sub(r"\1-\2-\3 ", text)
    return _WORD.sub(lambda word: _english_words().get(word[0].rstrip(".").lower(), word[0]), text)


@cache
def _english_words() -> dict[str, str]:
    """Maps the months, and the words for AM and PM, in JIRA's languages to English."""
    from babel.dates import get_month_names, get_period_names

    english = get_month_names("abbreviated", locale="en")
    words = {"mrz": "Mar"}  # German, up to Java 8
    for language in _LANGUAGES:
        periods = get_period_names("abbreviated", "format", language)
        words |= {periods[half].rstrip(".").lower(): half for half in ("am", "pm")}
        for width in ("abbreviated", "wide"):
            for context in ("format", "stand-alone"):
                names = get_month_names(width, context, language)
                words |= {name.rstrip(".").lower(): english[month] for month, name in names.items()}
    return words
