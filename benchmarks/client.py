"""A minimal editor that drives the real server, for timing."""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any


class Client:
    def __init__(self, folder: Path) -> None:
        command = [sys.executable, "-m", "bugsieve", "serve"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ids = count(1)
        self.request(
            "initialize", {"capabilities": {}, "rootUri": folder.resolve().as_uri(), "processId": None}
        )
        self.send("initialized", {})

    def send(self, method: str, params: object, **more: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        headers = b"".join(iter(self.process.stdout.readline, b"\r\n"))
        message: dict[str, Any] = json.loads(self.process.stdout.read(int(headers.split()[1])))
        return message

    def exchange(self, method: str, params: object) -> Iterator[dict[str, Any]]:
        """Sends a request, and yields every message up to and including its response."""
        self.send(method, params, id=(number := next(self._ids)))
        while (message := self.receive()).get("id") != number or "method" in message:
            yield message
        yield message

    def request(self, method: str, params: object) -> Any:
        return list(self.exchange(method, params))[-1]["result"]

    def wait_for_findings(self) -> None:
        while self.receive().get("method") != "textDocument/publishDiagnostics":
            pass

    def open(self, path: Path, text: str) -> str:
        item = {"uri": (uri := path.resolve().as_uri()), "languageId": "java", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": item})
        self.wait_for_findings()
        return uri

    def close(self) -> None:
        self.process.communicate()
