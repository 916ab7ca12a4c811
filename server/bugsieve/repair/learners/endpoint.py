"""The learner that asks the user's own LLM."""

import re
from collections.abc import Iterator

from bugsieve.errors import InputError
from bugsieve.java.diff import diff
from bugsieve.java.members import missing_declarations
from bugsieve.java.source import Method, Source
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learner import Context, Cost, Learner, Need, Role, Setup, Traits
from bugsieve.workspace.settings import UserSettings

ENDPOINT = "endpoint"
NAMES = (ENDPOINT,)
_LONGEST_METHOD = 24_000
_TASK = (
    "This Java method has a bug. Answer with the whole corrected method in one code block. "
    "Change as little as you can."
)
_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*```[^\n]*\n(.*?)(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
_HEADER_LINE = re.compile(r"^[ \t]*(?:import|package)\s[\w\s.*]+;", re.MULTILINE)


def _parsed(block: str) -> Source:
    """A block may hold imports, and then a class or bare members."""
    imports = "\n".join(line for line in _HEADER_LINE.findall(block) if "import" in line)
    text = f"{imports}\nclass C {{\n{_HEADER_LINE.sub('', block)}\n}}"
    return Source(text.replace("\0", "").encode(errors="replace"))


def versions_in(answer: str, original: Method) -> Iterator[Method]:
    """Yields each version of the method in an answer, the last first, whatever is said around them."""
    answer = _THOUGHTS.sub("", answer)
    blocks = _FENCED.findall(answer)
    if not blocks and (
        header := re.search(rf"^.*\b{re.escape(original.name)}\s*\(.*(?:\n\s*)?\{{", answer, re.MULTILINE)
    ):
        blocks = [answer[header.start() : answer.rfind("}") + 1]]
    for source in map(_parsed, reversed(blocks)):
        yield from (one for one in reversed(source.methods) if one.name == original.name and not one.broken)


def _with_head_of(original: Method, method: Method) -> tuple[str, ...]:
    """Models often drop annotations and modifiers, so those before the name stay as they were."""
    kept, dropped = (
        sum(token.end <= m.name_node.start_byte for token in m.tokens) for m in (original, method)
    )
    return (*original.words[:kept], *method.words[dropped:])


class EndpointLearner(Learner):
    name = ENDPOINT
    traits = Traits(Cost.REMOTE, Need.NO_FIX_YET, Role.NONE, basis="from your LLM")

    def __init__(self, settings: UserSettings) -> None:
        from bugsieve.inference.chat import ChatClient

        self._client = ChatClient(settings)

    def describe(self) -> dict[str, object]:
        return {"description": f"your LLM at {self._client.host}"}

    def explain(self, margin: float) -> str:
        return "your LLM proposes it"

    def propose(self, context: Context) -> list[Candidate]:
        """It sends the method alone, since that is what the user has agreed to."""
        method, hint = context.method, context.hint
        if len(method.data) > _LONGEST_METHOD:
            raise InputError(f"{method.name} is too long for the endpoint")
        question = f"{_TASK}\n\n```java\n{(method.lead + method.data).decode(errors='replace')}\n```"
        if hint and hint.start < len(method.tokens):
            question += f"\n\nThe bug may be at: {' '.join(method.words[hint.start : hint.stop - 1])}"
        versions: dict[tuple[str, ...], Method] = {}
        for answer in self._client.ask(question, max_tokens=1024 + len(method.data) // 2):
            for version in versions_in(answer, method):
                versions.setdefault(_with_head_of(method, version), version)
        return [
            Candidate(
                diff(method.words, words),
                1 / rank,
                elsewhere=missing_declarations(context.path, method, version),
            )
            for rank, (words, version) in enumerate(versions.items(), 1)
        ]


def learners(setup: Setup) -> list[Learner]:
    return [EndpointLearner(setup.user)] if setup.user.endpoint else []
