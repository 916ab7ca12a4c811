"""Parses a pasted bug report into its title, prose without boilerplate, stack frames and links."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.localize.stack_traces import Frame, extract_frames

MAX_REPORT_BYTES = 10_000_000
MAX_TITLE = 250
MAX_PROSE = 200_000

_LINK = re.compile(r"(?<![\w$./\\-])((?:[\w$.-]*+[/\\])*[\w$]++)\.java\b(?:(?:#L?|:\[?|, line )(\d{1,7}))?")
_URL = re.compile(r"\b(?:https?|ftp)://[^\s<>()\[\]|\"']+")
_SECTIONS = (
    r"(?:bug |issue |problem )?(?:description|summary)|describe the (?:bug|problem|issue)|environment"
    r"|(?:steps?|how) to repro\w*(?: the (?:behaviou?r|problem|issue|bug))?|to reproduce|steps?"
    r"|(?:expected|actual|current|observed)(?: (?:behaviou?r|results?|output))?|additional \w+|screenshots?"
    r"|minimal complete reproducible example|reproducible|what happened|stack ?trace|logs?|appendix"
)
_MARKUP = re.compile(
    r"<!--(?s:.{0,2000}?)(?:-->|\Z)|</?(?:details|summary|img|br|pre|code)\b[^<>]{0,500}>|```\w*"
    r"|\{(?:code|noformat|quote|panel|color)[^{}\n]{0,200}\}|!\[[^\]\n]{0,200}\]|\[~[\w.@-]+\]"
    r"|![\w .-]{1,100}\.(?:png|jpe?g|gif)[^!\n]{0,50}!|_No response_|User-Agent:[^\n]{0,120}"
    r"|Created attachment \d+(?: \[details\])?|\bBuild (?:ID|Identifier):"
    r"|^[ \t]*+[-*] \[[ xX]\].*"
    rf"|^[ \t]*+(?:#++|h\d\.)?[ \t*]*+(?:{_SECTIONS})[ \t*:?]*+$|\b(?:{_SECTIONS}):",
    re.MULTILINE | re.IGNORECASE,
)
_HEADING = re.compile(r"^[ \t]*(?:#{2,6} |h[1-6]\. ).*", re.MULTILINE)
_CODE_NAME = re.compile(r"[a-z][A-Z]|`|\{\{")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Link(NamedTuple):
    path: str
    """A file's name, with the folders that the report gives, and without `.java`."""
    line: int


@dataclass(frozen=True)
class Report:
    title: str
    prose: str
    """The title and the rest, without stack frames, addresses, markup and template headings."""
    frames: list[Frame]
    links: list[Link]


def parse_report(text: str) -> Report:
    if len(text) > MAX_REPORT_BYTES:
        raise InputError(f"the report is larger than {MAX_REPORT_BYTES // 1_000_000} MB")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip()
    if not text:
        raise InputError("the report is empty")
    frames, rest = extract_frames(_TERMINAL_COLOUR.sub("", text))
    rest = rest[:MAX_PROSE]
    links = [Link(path.replace("\\", "/"), int(line or 0)) for path, line in _LINK.findall(rest) if path]
    title, _, body = _URL.sub(_linked_class, rest).strip().partition("\n")
    body = _HEADING.sub(lambda heading: heading[0] if _CODE_NAME.search(heading[0]) else "", body)
    if not (title := _MARKUP.sub(" ", title)).strip(" #"):  # a template's first line says nothing
        title, _, body = _MARKUP.sub(" ", _URL.sub(_linked_class, rest)).strip().partition("\n")
    return Report(title[:MAX_TITLE], f"{title}\n{_MARKUP.sub(' ', body)}", frames, links)


def _linked_class(url: re.Match[str]) -> str:
    """Returns the name of the class that a URL leads to, or a space if it leads to none."""
    page = re.search(r"/([A-Z]\w+)\.(?:java|html)\b", url[0])
    return page[1] if page else " "
