"""The time of a warm query through the language server, beside bm25s on the same files and reports."""

import asyncio
import json
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

import bm25s
import click
from lsprotocol import types
from pygls.lsp.client import LanguageClient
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


async def _server(clone: Path, reports: list[str]) -> list[float]:
    client = LanguageClient("benchmark", "1")
    await client.start_io(sys.executable, "-m", "bugsieve", "serve")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=clone.as_uri()))
    times = []
    for report in 2 * reports:  # the first round reads the suspects' methods
        started = perf_counter()
        await client.protocol.send_request_async("bugsieve/localize", {"report": report})
        times.append(perf_counter() - started)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    return times[len(reports) :]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("tomcat", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(data: Path, tomcat: Path) -> None:
    reports = [report.text for report in read_reports(data, "tomcat-fulltext")[-100:]]
    ours, theirs = (
        1000 * median(asyncio.run(_server(tomcat, reports))),
        1000 * median(_bm25s(tomcat, reports)),
    )
    click.echo(
        json.dumps(
            {"server ms": round(ours, 2), "bm25s ms": round(theirs, 3), "ratio": round(ours / theirs, 1)}
        )
    )


if __name__ == "__main__":
    main()
