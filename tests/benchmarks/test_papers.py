"""Tiny runs of both papers' commands, and the parts that their figures rest on."""

import json
import lzma
import re
from dataclasses import replace
from random import Random

import pytest
from click import ClickException
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fixfilterfix import baselines
from benchmarks.fixfilterfix.__main__ import main as fix_filter_fix
from benchmarks.fixfilterfix.abstraction import Abstraction
from benchmarks.fixfilterfix.bfp_format import BfpFormat, parse_tokens, to_java
from benchmarks.fixfilterfix.cropping import cropped
from benchmarks.fixfilterfix.datasets import SMALL, Datasets
from benchmarks.fixfilterfix.learners import TrainingBudget
from benchmarks.fixfilterfix.training_data import prepare
from benchmarks.semirfl.__main__ import main as semirfl
from benchmarks.semirfl.signals import SIMILAR_BUGS, ReportHistory
from benchmarks.semirfl.training_data import older_reports
from benchmarks.theory import LearnerOutcomes
from bugsieve.localize.index.indexer import Index
from models.localize.reports import read_reports
from models.mining.fixes import read_fixes
from models.mining.pairs import Pair, write_pairs
from models.repair import checkpoints
from models.repair.train import train

NAMES = "id name key path size index count data item list node text".split()
IDIOMS = [*NAMES, "0", "1", "get", "length", "java.lang.String", "java.lang.System.out.println"]
FORM = BfpFormat(IDIOMS)


def run(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def cells(output, row):
    """The numbers in the first row of that name."""
    line = next(line for line in output.splitlines() if line.startswith(f"| {row} |"))
    return [float(number) for number in re.findall(r"[\d.]*\d", line.removeprefix(f"| {row} |"))]


@pytest.mark.parametrize(
    ("bfp", "java"),
    [
        ("if ( ( ( VAR_1 ) != null ) && ( id > 0 ) ) return ;", "if ( var1 != null && id > 0 ) return ;"),
        ("METHOD_2 ( ( ( id + 1 ) * ( get ( ) ) ) ) ;", "method2 ( ( id + 1 ) * get ( ) ) ;"),
        ("( ( TYPE_1 ) ( id ) ) . get ( VAR_1 class ) ;", "( ( Type1 ) id ) . get ( var1 . class ) ;"),
        ("id = ( id == 0 ) ? 1 < < id : - 1 ;", "id = id == 0 ? 1 << id : - 1 ;"),
        ("id = ( VAR_1 . length ) - 1 ;", "id = var1 . length - 1 ;"),
        ("java.lang.System.out.println ( ( STRING_1 + INT_1 ) ) ;", 'System$out$println ( "s1" + 9001 ) ;'),
        ("get ( ( key ) - > key ) ;", "get ( ( key ) -> key ) ;"),
    ],
)
def test_bfp_becomes_plain_java_and_back(bfp, java):
    text = f"void METHOD_1 ( int id ) {{ {bfp} }}"
    assert " ".join(to_java(text)) == f"void method1 ( int id ) {{ {java} }}"
    assert FORM.from_java(to_java(text)) == text


def test_a_method_without_a_body_survives():
    text = "abstract java.lang.String METHOD_1 ( ) ;"
    assert parse_tokens(to_java(text))
    assert FORM.from_java(to_java(text)) == text


def test_abstraction_keeps_idioms_and_numbers_the_rest():
    method = (
        'String show(Cart cart) {{ System.out.println("cart" + Cart.LIMIT); return Texts.of(cart, {}); }}'
    )
    abstraction = Abstraction(FORM.idioms)
    buggy, fixed = abstraction.pair(parse_tokens([method.format(7)]), parse_tokens([method.format("limit")]))
    assert FORM.from_java(buggy) == (
        "java.lang.String METHOD_1 ( TYPE_1 VAR_1 ) { java.lang.System.out.println ("
        " ( STRING_1 + ( VAR_2 ) ) ) ; return TYPE_2 . METHOD_2 ( VAR_1 , INT_1 ) ; }"
    )
    assert abstraction.has_new_ids
    assert set(fixed) - set(buggy) == {"var501"}


def test_cropping_keeps_the_fix_and_the_names_that_it_needs():
    buggy, fixed = (tuple(f"void m ( ) {{ a ( ) ; int b ; c ( {n} ) ; d ( ) ; }}".split()) for n in "0b")
    before, after = cropped(buggy, fixed, 14, Random(0))
    assert " ".join(before) == "void m ( ) { int b ; c ( 0 ) ; }"
    assert " ".join(after) == "void m ( ) { int b ; c ( b ) ; }"
    assert cropped(buggy, fixed, 13, Random(0)) is None


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from("cuw")] * 2), max_size=40))
def test_the_theory_predicts_each_baseline(outcomes):
    records = [
        LearnerOutcomes(*({n for n, both in enumerate(outcomes) if both[side] == kind} for kind in "cu"))
        for side in (0, 1)
    ]
    for baseline in baselines.BASELINES.values():
        correct, cost = baselines.simulate_baseline(baseline, *records, len(outcomes))
        assert (len(correct), cost) == baselines.predict_baseline(baseline, *records, len(outcomes))


def bfp_row(first, second):
    method = (
        f"void METHOD_1 ( int {first} ) {{{{ get ( {second} ) ; if ( {first} {{}} ( VAR_1 ) ) return ; }}}}"
    )
    return {"buggy": method.format(">"), "fixed": method.format(">=")}


@pytest.fixture(scope="module")
def repair_data(tmp_path_factory):
    """Every fix turns `>` into `>=`. CodeBERT fixes every other bug, and leaves the rest alone."""
    folder = tmp_path_factory.mktemp("repair")
    rows = [bfp_row(first, second) for first in NAMES for second in NAMES]
    Random(0).shuffle(rows)
    tests = [row | {"codebert": row["fixed" if n % 2 else "buggy"]} for n, row in enumerate(rows[:10])]
    real = [{side: " ".join(to_java(text)) for side, text in row.items()} for row in rows]
    files = {"codrep-test": [*real[:9], {"buggy": "no method", "fixed": "at all"}]}
    files |= {"codrep-valid": real[10:20], "codrep-train": real[20:]}
    for size in ("small", "medium"):
        files |= {f"bfp-{size}-test": tests, f"bfp-{size}-valid": rows[10:90], f"reviews-{size}-train": rows}
        (folder / f"bfp-{size}-vocabulary.txt").write_text("".join(f"{word}\t1\n" for word in IDIOMS))
    for name, listed in files.items():
        (folder / f"{name}.jsonl.xz").write_bytes(lzma.compress("\n".join(map(json.dumps, listed)).encode()))
    return folder


def test_no_pair_that_matches_a_test_input_is_trained_on(repair_data, tmp_path):
    datasets = Datasets(repair_data)
    twin = (
        " ".join(datasets.pairs(SMALL, "test")[0][0]).replace("method1", "check").replace("var1", "(limit)")
    )
    other = "@Override void check(int total) { if (total > limit) stop(); }"
    mined = [Pair("", "", "", "", text, text.replace(">", ">="), "", 1) for text in (twin, other)]
    write_pairs(tmp_path / "team+shop.jsonl.gz", mined)
    assert prepare(datasets, SMALL, tmp_path / "small", tmp_path, None)["mined"] == 1
    inputs = {fix.pair.buggy for fix in read_fixes(tmp_path / "small", "train")}
    assert "void method1 ( int var1 ) { if ( var1 > var2 ) method2 ( ) ; }" in inputs
    assert inputs.isdisjoint(" ".join(buggy) for buggy, _ in datasets.pairs(SMALL, "test"))


def test_the_official_split_replaces_the_substitutes(repair_data, tmp_path):
    (tmp_path / "small").mkdir()
    for side, text in bfp_row("id", "key").items():
        (tmp_path / "small" / f"train.buggy-fixed.{side}").write_text(f"{text} \n")
    assert prepare(Datasets(repair_data), SMALL, tmp_path / "out", tmp_path, tmp_path) == {"own": 1}


def refusal(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 1
    return result.stderr.splitlines()[-1]


def test_missing_inputs_are_named(repair_data, labelled, tmp_path):
    assert "nothing was mined" in refusal(fix_filter_fix, repair_data, tmp_path)
    assert "vocabulary.txt: no such file" in refusal(fix_filter_fix, tmp_path, tmp_path)
    assert "clone team/things into" in refusal(semirfl, labelled, tmp_path, "--project", "tomcat")
    assert "swt.jsonl.xz: no such file" in refusal(semirfl, labelled, tmp_path, "--project", "swt")


def test_a_smaller_budget_is_not_served_by_a_longer_run(repair_data, tmp_path):
    prepare(Datasets(repair_data), "codrep-real", tmp_path, tmp_path, None)
    settings = replace(TrainingBudget(1, is_tiny=True).settings("st"), steps=1)
    network = train(tmp_path, tmp_path / "st.pt", settings)
    checkpoints.save(tmp_path / "st.pt", network, seconds=600)
    with pytest.raises(ClickException, match="more than 2 minutes"):
        train(tmp_path, tmp_path / "st.pt", settings, minutes=2)


def test_fix_filter_fix_runs_and_resumes(repair_data, tmp_path):
    method = "void check(int total) {{ if (total {} limit) stop(); }}"
    (tmp_path / "pairs").mkdir()
    write_pairs(
        tmp_path / "pairs/a+b.jsonl.gz", [Pair("", "", "", "", *map(method.format, (">", ">=")), "", 1)]
    )
    arguments = repair_data, tmp_path, "--tiny", "--set", SMALL, "--set", "codrep-abstract"
    output = run(fix_filter_fix, *arguments)
    assert [f"Table {n}" in output for n in (2, 3, 4, 5)] == [True] * 4
    assert cells(output, "F³ ST+AT")[1::2] == [16.23, 13.55]
    assert cells(output, "CodeBERT") == [50]
    assert cells(output, "F³ CodeBERT+`edit`+ST+AT+SR")[0] > 50
    small, abstract = cells(output, "the four vote")
    assert small > 50 and 50 < abstract <= 90
    assert "BFP small†" in output
    assert re.search(r"predicts both the fixes and the cost in (\d\d) of \1 rows", output)
    assert {path.name for path in (tmp_path / "papers").glob("*.png")} == {
        "fix-filter-fix.png",
        "unchanged.png",
    }
    stamps = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.pt")}
    assert run(fix_filter_fix, *arguments) == output
    assert stamps == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.pt")}


def test_only_reports_that_were_fixed_before_count(labelled):
    reports = read_reports(labelled, "storm")
    report = reports[13]  # the second of three about one file
    snapshot = Index(labelled / "clones" / "team+things").at(report.base_commit)
    signals = ReportHistory(reports).evidence(report, snapshot).file_signals
    assert signals["often.fixes"].sum() == 13
    for name in (SIMILAR_BUGS, "similar.filtering"):
        assert [snapshot.files.paths[signals[name].argmax()]] == report.fixed_files

    late = [reports[-1], *reports[:-1]]  # filed first, and fixed last
    assert older_reports(late, labelled / "clones") == reports[:28]


def test_semirfl_runs_and_resumes(labelled, tmp_path):
    (tmp_path / "clones").symlink_to(labelled / "clones")
    arguments = labelled, tmp_path, "--project", "tomcat"
    output = run(semirfl, *arguments)
    for ranker in (
        "BugLocator",
        "Learning to Rank",
        "SemirFL",
        "SemirFL-sem",
        "SemirFL-meta",
        "default ranker",
    ):
        assert cells(output, f"Tomcat, {ranker}")[0] > 0.7
    assert cells(output, "Tomcat, NP-CNN")[1::2] == [0.455, 0.620, 0.792, 0.455, 0.597]
    assert (tmp_path / "papers" / "semirfl.png").exists()
    (results,) = (tmp_path / "papers").rglob("results.jsonl")
    results.write_bytes(results.read_bytes()[:700])
    assert run(semirfl, *arguments) == output
