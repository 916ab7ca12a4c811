"""The user's own LLM: a mock of ours for each way to answer, and then a real server."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from llama import llama_server
from support import in_class, needs

BUGGY = "@Deprecated\nstatic int area(int width, int height) {\n    return width + height; // in cm\n}"
FIXED = "int area(int width, int height) { return Math.multiplyExact(width, height); }"
KEY = "a-secret-key"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        status, pieces = self.server.answer
        self.send_response(status)
        self.send_header("Location", f"{self.server.address}/elsewhere")
        self.end_headers()
        for number, piece in enumerate(pieces):
            time.sleep(0.2 * bool(number))
            self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass


def saying(text):
    return 200, [json.dumps({"choices": [{"message": {"content": text}}]})]


@pytest.fixture
def mock(user_settings, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.address, server.requests = f"http://127.0.0.1:{server.server_port}", []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        user_settings(
            f'endpoint = "{server.address}"\nendpoint-model = "mine"\nendpoint-timeout = 1\ncompile = false'
        )
        monkeypatch.setenv("BUGSIEVE_ENDPOINT_KEY", KEY)
        yield server
        server.shutdown()


@pytest.fixture
def ask(cli, project):
    def run(text=BUGGY):
        project.write("bugsieve.toml", 'learners = ["pattern", "mutate"]')
        ran = cli("fix", project.write("A.java", in_class(text)), "--json")
        assert KEY not in ran.out + ran.err
        return ran.json["methods"][0]

    return run


@pytest.mark.parametrize(
    "answer",
    [
        FIXED,
        f"Sure! The bug is the sum.\n\n{FIXED}\n\nHope this helps.",
        f"<think>```java\nint area() {{ }}\n```</think>Before:\n```java\n{BUGGY}\n```\n"
        f"After:\n```\n{FIXED}\n```\nDone.",
        f"```java\nimport java.util.*;\npublic class A {{\n{FIXED}\nvoid main() {{ }} }}",
    ],
)
def test_the_method_is_found_in_a_chatty_answer_and_only_its_tokens_change(mock, ask, answer):
    mock.answer = saying(answer)
    best = ask()["fixes"][0]
    assert (best["learner"], best["verdict"]) == ("endpoint", "unsure")
    assert best["fixed"] == BUGGY.replace("width + height", "Math.multiplyExact(width, height)")
    ((path, authorization, body),) = mock.requests
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "mine")


@pytest.mark.parametrize(
    ("answer", "verdict", "reason"),
    [
        (saying("I cannot help with that."), "unchanged", "found nothing"),
        (saying(None), "unchanged", "found nothing"),
        (saying(FIXED.replace("height);", "depth);")), "invalid", "`depth` is not in scope"),
        ((401, [f"wrong key {KEY}"]), "unchanged", "status 401"),
        ((307, [""]), "unchanged", "status 307"),
        ((200, ["<html>"]), "unchanged", "not answer with a chat completion"),
        ((200, [" "] * 15), "unchanged", "no answer in 1 s"),
    ],
)
def test_a_bad_answer_costs_only_its_stage(mock, ask, answer, verdict, reason):
    mock.answer = answer
    method = ask()
    assert (method["trace"][-1]["verdict"], reason in method["trace"][-1]["reason"]) == (verdict, True)
    assert method["fixes"] and len(mock.requests) == 1


def test_it_sees_nothing_that_an_earlier_stage_fixed_or_that_was_not_asked(mock, ask, cli, project):
    assert ask("void m() { new Error(); }")["trace"][-1]["learner"] == "mutate"
    assert cli("check", project.write("B.java", in_class(BUGGY))).status == 0
    assert mock.requests == []


def test_a_repository_cannot_turn_it_on(mock, cli, project, user_settings):
    user_settings("")
    path = project.write("A.java", in_class(BUGGY))
    project.write("bugsieve.toml", f'endpoint = "{mock.address}"')
    assert cli("fix", path).is_refusal("a project cannot set `endpoint`")
    project.write("bugsieve.toml", 'learners = ["pattern", "endpoint"]')
    assert cli("fix", path).status == 0
    assert mock.requests == []


@needs("llama-server")
def test_a_real_server(ask, tmp_path, user_settings, monkeypatch):
    monkeypatch.setenv("BUGSIEVE_ENDPOINT_KEY", KEY)
    with llama_server(tmp_path, KEY) as address:
        user_settings(f'endpoint = "{address}/v1/"\nendpoint-timeout = 300')
        stage = ask()["trace"][-1]
        assert stage["learner"] == "endpoint" and "did not run" not in stage["reason"]
        user_settings(f'endpoint = "{address}"\nendpoint-timeout = 0.001')
        assert "no answer in" in ask()["trace"][-1]["reason"]
        user_settings(f'endpoint = "{address}"')
        monkeypatch.setenv("BUGSIEVE_ENDPOINT_KEY", "another")
        assert "status 401" in ask()["trace"][-1]["reason"]


def test_the_imports_and_helpers_that_an_answer_needs_come_with_it(mock, cli, project):
    helper = "private static int times(int a, int b) {\n    return BigInteger.valueOf(a * b).intValue();\n}"
    fixed = BUGGY.replace("width + height", "times(width, height)")
    mock.answer = saying(
        f"```java\nimport java.math.BigInteger;\nimport java.io.File;\n{fixed}\n{helper}\n```"
    )
    path = project.write("A.java", "package shop;\n\n" + in_class(f"int width, height;\n{BUGGY}"))
    best = next(one for one in cli("fix", path, "--json").json["patches"] if one["learner"] == "endpoint")
    assert cli("apply", best["id"]).status == 0
    members = f"int width, height;\n{fixed}\n\n{helper}"
    assert path.read_text() == "package shop;\n\nimport java.math.BigInteger;\n\n" + in_class(members)
