"""The learner that asks the user's own LLM, through OpenAI's chat protocol."""

import http.client
import os
import re
import time
from concurrent.futures import Future, wait
from threading import Thread
from urllib.parse import urlsplit

import msgspec

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.java.diff import diff
from bugsieve.java.source import MAX_SOURCE_BYTES, Method, Source
from bugsieve.repair.candidates import ENDPOINT, Candidate
from bugsieve.workspace.decoding import to_text
from bugsieve.workspace.settings import UserSettings

KEY = "BUGSIEVE_ENDPOINT_KEY"
_LONGEST_METHOD = 24_000
_TASK = (
    "This Java method has a bug. Answer with the whole corrected method in one code block. "
    "Change as little as you can."
)
_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*```[^\n]*\n(.*?)(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def methods_in(answer: str, original: Method) -> list[tuple[str, ...]]:
    """The tokens of each version of the method in an answer, last first, whatever is said around them."""
    answer = _THOUGHTS.sub("", answer)
    blocks = _FENCED.findall(answer)
    if not blocks and (
        header := re.search(rf"^.*\b{re.escape(original.name)}\s*\(.*(?:\n\s*)?\{{", answer, re.MULTILINE)
    ):
        blocks = [answer[header.start() : answer.rfind("}") + 1]]
    sources = (
        Source(b"class C {\n%b\n}" % block.replace("\0", "").encode(errors="replace")) for block in blocks
    )
    found = (m for source in sources for m in source.methods if m.name == original.name and not m.broken)
    return [_with_head_of(original, method) for method in found][::-1]


def _with_head_of(original: Method, method: Method) -> tuple[str, ...]:
    """Models often drop annotations and modifiers, so those before the name stay as they were."""
    kept, dropped = (
        sum(token.end <= m.name_node.start_byte for token in m.tokens) for m in (original, method)
    )
    return (*original.words[:kept], *method.words[dropped:])


class EndpointLearner:
    name = ENDPOINT

    def __init__(self, settings: UserSettings) -> None:
        self._settings = settings

    @property
    def host(self) -> str:
        """Without any password in the address."""
        return urlsplit(self._settings.endpoint).netloc.rpartition("@")[2]

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        if len(method.data) > _LONGEST_METHOD:
            raise InputError(f"{method.name} is too long for the endpoint")
        question = f"{_TASK}\n\n```java\n{to_text(method.lead + method.data)}\n```"
        if hint and hint.start < len(method.tokens):
            question += f"\n\nThe bug may be at: {' '.join(method.words[hint.start : hint.stop - 1])}"
        versions = [
            words for answer in self._ask(question, len(method.data)) for words in methods_in(answer, method)
        ]
        return [
            Candidate(diff(method.words, words), 1 / rank)
            for rank, words in enumerate(dict.fromkeys(versions), 1)
        ]

    def _ask(self, question: str, length: int) -> list[str]:
        """On a thread, so that the limit holds for a server that trickles, and the user can cancel."""
        body = {
            "model": self._settings.endpoint_model,
            "messages": [{"role": "user", "content": question}],
            "temperature": 0,
            "max_tokens": 1024 + length // 2,
        }
        answer: Future[bytes] = Future()
        Thread(target=self._post, args=(msgspec.json.encode(body), answer), daemon=True).start()
        deadline = time.monotonic() + self._settings.endpoint_timeout
        while not wait([answer], 0.05).done and time.monotonic() < deadline:
            check_cancelled()
        try:
            completion = msgspec.json.decode(answer.result(0), type=_Completion)
        except TimeoutError:
            problem = f"gave no answer in {self._settings.endpoint_timeout:g} s"
        except msgspec.DecodeError:
            problem = "did not answer with a chat completion"
        except OSError as error:
            problem = f"cannot be reached: {error.strerror or type(error).__name__}"
        except InputError as error:
            problem = str(error)
        except (http.client.HTTPException, ValueError):  # whose text may quote the key
            problem = f"does not speak HTTP, or {KEY} is malformed"
        else:
            return [choice.message.content or "" for choice in completion.choices]
        raise InputError(f"the endpoint at {self.host} {problem}")

    def _post(self, body: bytes, answer: Future[bytes]) -> None:
        """It follows no redirect and uses no proxy, so the code and the key go to one host alone."""
        try:
            address, key = urlsplit(self._settings.endpoint), os.environ.get(KEY, "").strip()
            kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
            connection = kind(self.host, timeout=self._settings.endpoint_timeout)
            path = (address.path.rstrip("/") or "/v1").removesuffix("/chat/completions") + "/chat/completions"
            headers = {"Content-Type": "application/json"} | (
                {"Authorization": f"Bearer {key}"} if key else {}
            )
            connection.request("POST", path + f"?{address.query}" * bool(address.query), body, headers)
            with connection.getresponse() as response:
                if response.status != http.client.OK:
                    raise InputError(f"answered with status {response.status}")
                answer.set_result(response.read(MAX_SOURCE_BYTES // 2))
            connection.close()
        except Exception as error:
            answer.set_exception(error)
