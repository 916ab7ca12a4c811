"""The time of a warm query through the language server, beside bm25s on the same files and reports."""

import json
import sys
from pathlib import Path
from statistics import median
from subprocess import PIPE, Popen
from time import perf_counter

import bm25s
import click
from Stemmer import Stemmer

from models.localize.reports import read_reports


def _bm25s(clone: Path, reports: list[str]) -> list[float]:
    stemmer, retriever = Stemmer("english"), bm25s.BM25()
    texts = [path.read_text("utf-8", "replace") for path in clone.rglob("*.java")]
    retriever.index(bm25s.tokenize(texts, stemmer=stemmer, show_progress=False), show_progress=False)
    times = []
    for report in 2 * reports:
        started = perf_counter()
        retriever.retrieve(
            bm25s.tokenize(report, stemmer=stemmer, show_progress=False), k=10, show_progress=False
        )
        times.append(perf_counter() - started)
    return times[len(reports) :]


def _server(clone: Path, reports: list[str]) -> list[float]:
    """Returns each query's seconds. It speaks JSON-RPC itself, so that no client library is timed."""
    with Popen([sys.executable, "-m", "bugsieve", "serve"], stdin=PIPE, stdout=PIPE) as server:

        def request(method: str, params: object) -> float:
            assert server.stdin and server.stdout
            started = perf_counter()
            body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()
            length, *_ = iter(server.stdout.readline, b"\r\n")
            if error := json.loads(server.stdout.read(int(length.split()[1]))).get("error"):
                raise click.ClickException(error["message"])
            return perf_counter() - started

        request("initialize", {"capabilities": {}, "rootUri": clone.as_uri()})
        times = [request("bugsieve/localize", {"report": report}) for report in 2 * reports]
    return times[len(reports) :]  # the first round reads the suspects' methods


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("tomcat", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(data: Path, tomcat: Path) -> None:
    reports = [report.text for report in read_reports(data, "tomcat-fulltext")[-100:]]
    ours, theirs = (
        1000 * median(_server(tomcat, reports)),
        1000 * median(_bm25s(tomcat, reports)),
    )
    click.echo(
        json.dumps(
            {"server ms": round(ours, 2), "bm25s ms": round(theirs, 3), "ratio": round(ours / theirs, 1)}
        )
    )


if __name__ == "__main__":
    main()
