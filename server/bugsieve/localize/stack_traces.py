"""Finds the frames of Java stack traces in a report, however a log or a mail has wrapped their lines."""

import re
from collections import Counter
from typing import NamedTuple

_MODULE = r"[\w.]++(?:@[\w.+-]++)?/"
_ARTIFACT = r"(?:[\w.-]*+:[\w.-]++@[\w.@+-]++(?: \([\w-]++\))?|[\w.-]+\.jar(?=:\d)|r8-map-id-\w++)"
_JAR_SUFFIX = r" ?~?\[[^\]\n]{0,300}+\](?: \{(?:(?:re|pl):[^{}\n]{0,2000}+)?\})?"
_FRAME = (
    r"(?<![\w$.])(?P<owner>(?:[\w$]++\.)++)(?P<method>[\w$<>]++) ?\( ?"
    rf"(?:(?:{_MODULE})?(?:(?P<file>[\w$]++)\.java(?: ?: ?(?P<line>\d{{1,7}}))?"
    r"|Unknown Source|Native Method|SourceFile)"
    rf"|{_ARTIFACT}(?::(?P<artifact_line>\d{{1,7}}))?)[^()\n]{{0,40}}\)(?:{_JAR_SUFFIX})?"
)
_ONE_FRAME = re.compile(_FRAME)
_FRAME_OR_CAUSE = re.compile(rf"{_FRAME}|(?P<cause>Caused by|[Rr]oot [Cc]ause)")
# What stands between the start of a frame's line and its class: `at`, a class loader and a module.
_FRAME_START = re.compile(r"(?:\bat\s++(?:\w+Loader for )?)?(?<![\w.@+'-])(?:[\w.@+'-]*+/){0,2}\Z|\bat\s++\Z")
_MAX_FRAME_START = 200
_ESCAPED_LINE_BREAK = re.compile(r"(?:(?:\\r)?\\n|#012)(?:\\t|\\u0009|#011|\s++)(?=at )")
_ESCAPED_TAB = re.compile(r"(?:\\t|\\u0009|#011)(?=at )")
# Two logcat formats put their header only before a message's first line: `-v long` and Android Studio's.
_LOGCAT_HEADER = re.compile(
    r"^\[ [\d :.+-]{10,80}(?:\w+: *\d+: *\d+ )?[VDIWEF]/[^\n\]]{1,100} \]\n"
    r"|^[\d-]{10} [\d:.]{12} ++\d++-\d++ ++\S++ ++\S++ ++[VDIWEFA] {1,2}",
    re.MULTILINE,
)
_DIGITS, _BLANKS = re.compile(r"\d+"), re.compile(r"[ \t]+")
_MAX_LOG_LINE, _MAX_LOG_FORMATS = 3000, 20
_MAX_INDENT = 5
"""Text of this length between two frames is only a line break, a tab and `at`."""
_MAX_GAP_IN_TRACE = 25
"""After more text than this between two frames, another trace starts."""


class Frame(NamedTuple):
    path: str
    """How the file's path must end, without `.java`."""
    method: str
    line: int
    """0 if unknown."""
    trace: int
    """The same number for the frames of one trace or cause. It grows through the report."""


class _LogFormat(NamedTuple):
    """The text that a log puts before and after each line, with each number written as 0."""

    prefix: str
    suffix: str


def extract_frames(text: str) -> tuple[list[Frame], str]:
    """Returns the stack frames, and the text without them."""
    text = _ESCAPED_TAB.sub("\t", _ESCAPED_LINE_BREAK.sub("\n", _LOGCAT_HEADER.sub("", text)))
    text = _strip_log_formats(text)
    frames, rest = [], []
    position = trace = 0
    for match in _FRAME_OR_CAUSE.finditer(text):
        gap = text[position : match.start()]
        if len(gap) > _MAX_INDENT:
            gap = _without_frame_start(gap)
        if len(gap) > _MAX_INDENT:
            rest.append(gap)
        position = match.end()
        if match["cause"] or len(gap.strip()) > _MAX_GAP_IN_TRACE:
            trace += 1
        if not match["cause"]:
            *package, owner = match["owner"][:-1].split(".")
            path = "/".join([*package, match["file"] or owner.partition("$")[0]])
            line = int(match["line"] or match["artifact_line"] or 0)
            frames.append(Frame(path, _source_name(owner, match["method"]), line, trace))
    return frames, "\n".join([*rest, text[position:]])


def _without_frame_start(text: str) -> str:
    start = _FRAME_START.search(text, max(len(text) - _MAX_FRAME_START, 0))
    return text[: start.start()] if start else text


def _source_name(owner: str, method: str) -> str:
    """Returns the name that a lambda's method or a constructor has in the source."""
    if method.startswith("lambda$"):
        method = method.split("$")[1]
    return owner.rpartition("$")[2] if method in ("<init>", "new") else method


def _strip_log_formats(text: str) -> str:
    """Removes what logcat, Docker, a CI server or a mail client has added to each line.

    The formats are too many to list, so they are learned from the lines that hold a frame.
    """
    lines = text.split("\n")
    formats = [_log_format(line) for line in lines]
    for log_format, _ in Counter(filter(None, formats)).most_common(_MAX_LOG_FORMATS):
        prefix = re.compile(_pattern(log_format.prefix))
        matches = {row: match for row, line in enumerate(lines) if (match := prefix.match(line))}
        # Words before a single frame are the reporter's own. A log repeats them on the line above.
        if any(formats[row] == log_format and row - 1 in matches for row in matches):
            messages = {row: lines[row][match.end() :] for row, match in matches.items()}
            separator = min((len(m) - len(m.lstrip()) for m in messages.values() if m.strip()), default=0)
            reversed_suffix = re.compile(_pattern(log_format.suffix[::-1]))
            for row, message in messages.items():
                if log_format.suffix and (suffix := reversed_suffix.match(message[::-1])):
                    message = message[: len(message) - suffix.end()].rstrip()
                lines[row] = message[separator:]
    return "\n".join(lines)


def _log_format(line: str) -> _LogFormat | None:
    """Returns what surrounds the line's frame, if it has exactly one and something stands before it."""
    frame = _ONE_FRAME.search(line) if "(" in line and len(line) <= _MAX_LOG_LINE else None
    if frame is None or _ONE_FRAME.search(line, frame.end()):
        return None
    prefix, suffix = (
        _DIGITS.sub("0", _BLANKS.sub(" ", text.strip()))
        for text in (_without_frame_start(line[: frame.start()]), line[frame.end() :])
    )
    return _LogFormat(prefix, suffix) if prefix else None


def _pattern(example: str) -> str:
    """Returns a regular expression for text like the example, with any numbers and padding."""
    wildcards = {"0": r"[ \t]*+\d++", " ": r"[ \t]*+"}
    return r"[ \t]*+" + "".join(wildcards.get(char) or re.escape(char) for char in example)
