"""Tiny runs from labelled reports through training and export to the benchmark."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import localize as benchmark
from bugsieve.inference.runtime import MANIFEST, WEIGHTS
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.rankers.semirfl import SemirFL
from bugsieve.localize.report import parse_report
from bugsieve.localize.suspects import Ranking
from export import semirfl as semirfl_export
from labelled import THINGS
from models.localize import examples, train
from models.localize.reports import FOLDS, non_test_reports
from models.semirfl import examples as semirfl_examples
from models.semirfl import train as semirfl_train


def test_no_counted_report_is_tuned_on(labelled):
    assert [int(report.id) for report in non_test_reports(labelled, "tomcat-fulltext")] == [
        *range(1, 20),
        *range(21, 30),
    ]


def test_the_default_ranker_trains_without_its_fold_and_the_benchmark_resumes(labelled, tmp_path):
    for name in ("storm", "tomcat-fulltext"):
        examples.collect(labelled, labelled / "clones", name, 100).save(tmp_path / f"{name}.npz")
    train.train(tmp_path, tmp_path / "folds", ["shipped"])
    assert json.loads((tmp_path / "folds/shipped" / MANIFEST).read_text())["trained_on"] == [
        {"reports": "storm"}
    ]

    arguments = [
        *map(str, (labelled, labelled / "clones", tmp_path / "folds", tmp_path / "out")),
        "--suite",
        "newest-100",
    ]
    whole = CliRunner().invoke(benchmark.main, arguments, catch_exceptions=False).stdout
    figures = json.loads(whole.splitlines()[0])
    assert (figures["ranker"], figures["n"]) == ("default", 36)
    assert figures["accuracy@1"] > 0.9
    (results,) = (tmp_path / "out").iterdir()
    results.write_bytes(results.read_bytes()[:1000])
    assert CliRunner().invoke(benchmark.main, arguments, catch_exceptions=False).stdout == whole


def test_the_shipped_ranker_never_saw_its_fold():
    seen = json.loads((WEIGHTS / "ranker" / MANIFEST).read_text())["trained_on"]
    assert not {row["reports"] for row in seen} & set(FOLDS["shipped"])


def test_semirfl_scores_the_same_in_onnx_as_in_pytorch(labelled, tmp_path):
    collected = semirfl_examples.collect(labelled, labelled / "clones", "storm", 100)
    semirfl_examples.write_examples(tmp_path / "storm.pickle", collected)
    semirfl_train.train(tmp_path, tmp_path / "semirfl.pt", epochs=1)
    semirfl_export.export(tmp_path / "semirfl.pt", tmp_path / "model")

    last, report = collected[-1], non_test_reports(labelled, "storm")[-1]
    vocabulary, network = semirfl_train.load(tmp_path / "semirfl.pt")
    expected = semirfl_train.scores(network, vocabulary, [last], [list(last.statements)])[1][0].softmax(0)
    snapshot = Index(labelled / "clones" / "team+things").at(report.base_commit)
    served = Ranking(snapshot, parse_report(report.text), SemirFL(tmp_path / "model")).suspects(
        len(THINGS), 0
    )
    assert [file.score for file in served.files] == pytest.approx(np.sort(expected.detach())[::-1], abs=1e-4)
