"""Accuracy of localization on public sets of bug reports. Run it again to resume."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from statistics import fmean

import click

from benchmarks.report_evaluation import ReportResult, evaluate_reports
from bugsieve.inference.runtime import MANIFEST, WEIGHTS
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.metrics import FixRanks, bm25_order, fix_ranks, summarize
from bugsieve.localize.rankers.default import DefaultRanker, Ranker
from bugsieve.localize.rankers.semirfl import SemirFL
from bugsieve.localize.report import parse_report
from bugsieve.localize.suspects import Ranking
from models.localize.reports import (
    GENLOC,
    GITHUB,
    SEMIRFL,
    LabelledReport,
    changed_method_lines,
    fold_of,
    genloc_ids,
    newest_fifth,
    read_reports,
)

SUITES = ("newest-100", "genloc", "semirfl", "github", "ablation")
_METHODS_SET = "tomcat"


class LocalizationBenchmark:
    def __init__(self, data: Path, clones: Path, folds: Path, out: Path) -> None:
        self.data, self._clones, self._folds, self._out = data, clones, folds, out
        self._ranker = cache(DefaultRanker)

    def default(self, name: str, report: LabelledReport) -> dict[str, Ranker]:
        """Returns the default ranker of the fold that holds out the report's project."""
        return {"default": self._ranker(self._folds / fold_of(report.repo if name == GITHUB else name))}

    def results(
        self,
        name: str,
        reports: list[LabelledReport],
        rankers: Callable[[str, LabelledReport], dict[str, Ranker]],
    ) -> list[ReportResult]:
        """Returns the result of each report whose repository is among the clones."""
        is_default = rankers == self.default
        manifests = (
            sorted(self._folds.glob(f"*/{MANIFEST}")) if is_default else [WEIGHTS / "semirfl" / MANIFEST]
        )
        path = (
            self._out / f"{name}-{sha256(b''.join(m.read_bytes() for m in manifests)).hexdigest()[:10]}.jsonl"
        )

        def evaluate(report: LabelledReport, snapshot: Snapshot) -> ReportResult:
            paths, result = snapshot.files.paths, ReportResult(report.id, {})
            for label, ranker in rankers(name, report).items():
                ranking = Ranking(snapshot, parse_report(report.text), ranker)
                result.ranked_fixes[label] = fix_ranks(ranking.order(len(paths)), paths, report.fixed_files)
            result.ranked_fixes["bm25"] = fix_ranks(bm25_order(ranking.evidence), paths, report.fixed_files)
            if is_default and name == _METHODS_SET:
                result.method_hit = self._method_hit(ranking, report)
            return result

        return evaluate_reports(reports, self._clones, path, evaluate)

    def _method_hit(self, ranking: Ranking, report: LabelledReport) -> bool:
        changed, files = changed_method_lines(report, self._clones), ranking.suspects(10, 0).files
        methods = sorted(
            ((m.score, m.line in changed.get(f.path, ())) for f in files for m in f.methods),
            key=lambda m: -m[0],
        )
        return any(hit for _, hit in methods[:10])


def _metrics(results: list[ReportResult], missing: int = 0) -> dict[str, dict[str, float]]:
    """Returns each ranker's metrics. `missing` more reports count as misses."""
    rankers = results[0].ranked_fixes if results else ()
    return {
        r: summarize([result.ranked_fixes[r] for result in results] + [FixRanks([], 1)] * missing)
        for r in rankers
    }


def _suite(
    benchmark: LocalizationBenchmark, suite: str
) -> Iterator[tuple[str, int, dict[str, dict[str, float]]]]:
    if suite == "newest-100":
        results = benchmark.results(
            "tomcat-fulltext", read_reports(benchmark.data, "tomcat-fulltext")[-100:], benchmark.default
        )
        yield "tomcat-fulltext", len(results), _metrics(results)
    elif suite == "genloc":
        rows = []
        for name in GENLOC:
            ids = set(genloc_ids(benchmark.data, name))
            if results := benchmark.results(
                name, [r for r in read_reports(benchmark.data, name) if r.id in ids], benchmark.default
            ):
                rows.append(_metrics(results, len(ids) - len(results)))
                yield name, len(ids), rows[-1]
        yield (
            "mean",
            len(rows),
            {r: {k: fmean(row[r][k] for row in rows) for k in figures} for r, figures in rows[0].items()},
        )
    elif suite == "github":
        reports = read_reports(benchmark.data, GITHUB)
        big = ("spring-projects/spring-ai", "JabRef/jabref")
        groups = {repo: [r for r in reports if r.repo == repo] for repo in big}
        for name, group in (
            groups | {"the rest": [r for r in reports if r.repo not in big], "all": reports}
        ).items():
            yield name, len(results := benchmark.results(GITHUB, group, benchmark.default)), _metrics(results)
    else:
        both: dict[str, Ranker] = (
            {"semirfl": SemirFL(), "without CNNs": SemirFL(cnns=False)} if suite == "ablation" else {}
        )
        for name in SEMIRFL:
            results = benchmark.results(
                name,
                newest_fifth(read_reports(benchmark.data, name)),
                (lambda *_: both) if both else benchmark.default,
            )
            hits = [result.method_hit for result in results if result.method_hit is not None]
            yield (
                name,
                len(results),
                _metrics(results) | ({"methods": {"accuracy@10": fmean(hits)}} if hits else {}),
            )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folds", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--suite", "suites", type=click.Choice(SUITES), multiple=True, default=SUITES)
def main(data: Path, clones: Path, folds: Path, out: Path, suites: tuple[str, ...]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    benchmark = LocalizationBenchmark(data, clones, folds, out)
    for suite in suites:
        for name, count, row in _suite(benchmark, suite):
            for ranker, figures in row.items():
                rounded = {key: round(value, 3) for key, value in figures.items()}
                click.echo(json.dumps({"suite": suite, "set": name, "n": count, "ranker": ranker} | rounded))


if __name__ == "__main__":
    main()
