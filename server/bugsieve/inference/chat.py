"""The client for the user's own LLM, which speaks OpenAI's chat protocol."""

import http.client
import os
import time
from concurrent.futures import Future, wait
from threading import Thread
from urllib.parse import urlsplit

import msgspec

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.workspace.settings import UserSettings

KEY = "BUGSIEVE_ENDPOINT_KEY"
_LONGEST_ANSWER = 2 << 20


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class ChatClient:
    def __init__(self, settings: UserSettings) -> None:
        self._settings = settings

    @property
    def host(self) -> str:
        """Without any password in the address."""
        return urlsplit(self._settings.endpoint).netloc.rpartition("@")[2]

    def ask(self, question: str, max_tokens: int) -> list[str]:
        """Returns the answers. It waits on a thread, so that the time limit holds and the user can cancel."""
        body = {
            "model": self._settings.endpoint_model,
            "messages": [{"role": "user", "content": question}],
            "temperature": 0,
            "max_tokens": max_tokens,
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
            connection.request("POST", f"{path}?{address.query}" if address.query else path, body, headers)
            with connection.getresponse() as response:
                if response.status != http.client.OK:
                    raise InputError(f"answered with status {response.status}")
                answer.set_result(response.read(_LONGEST_ANSWER))
            connection.close()
        except Exception as error:
            answer.set_exception(error)
