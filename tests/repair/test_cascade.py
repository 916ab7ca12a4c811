from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.paper_cascade import run_paper_cascade
from benchmarks.theory import LearnerOutcomes, advantage, best_order, predict
from bugsieve.errors import InputError
from bugsieve.java.diff import Hunk
from bugsieve.repair.candidates import Candidate, hint_of
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.learner import Context, Learner, PrecomputedLearner
from support import last_method

METHOD = last_method("int m(int a, int b, int c) {\n use(a);\n return a;\n}")
ARGUMENT, RESULT = (place for place, word in enumerate(METHOD.words) if word == "a" and place > 4)
ALONE = Candidate((), 0.9)


def returning(word, score=0.9, place=RESULT):
    return Candidate([Hunk(place, place + 1, (word,))], score)


class Damaged(Learner):
    name = "damaged"

    def propose(self, context):
        raise InputError("its checksum differs")


def best_score(inputs):
    return np.expm1(inputs[:, 3]) * 1e-4


def run(*proposals, wanted=1, line=None):
    learners = [
        PrecomputedLearner(f"l{n}", listed) if isinstance(listed, list) else listed
        for n, listed in enumerate(proposals)
    ]
    return Cascade(learners, best_score).run(Context(METHOD, hint_of(METHOD, line)), wanted)


def test_each_verdict_and_the_stop_at_enough():
    outcome = run(
        [], [ALONE], [returning("nowhere")], [returning("b", 0.2)], [returning("c")], [returning("0")]
    )
    assert [stage.verdict for stage in outcome.trace] == [
        "unchanged",
        "unchanged",
        "invalid",
        "unsure",
        "accepted",
    ]
    assert outcome.trace[2].dropped == [("Replace `a` with `nowhere`", "`nowhere` is not in scope")]
    assert [(fix.learner, fix.title) for fix in outcome.fixes] == [("l4", "Replace `a` with `c`")]


def test_guesses_fill_the_list_and_each_fix_stands_once():
    outcome = run([returning("b", 0.1), returning("0", 0.2)], [returning("c"), returning("b", 0.3)], wanted=5)
    assert [(fix.fixed[-4:-3], fix.verdict) for fix in outcome.fixes] == [
        (b"c", "accepted"),
        (b"b", "unsure"),
        (b"0", "unsure"),
    ]


def test_the_cursors_line_lifts_its_guesses_but_the_declarations_does_not():
    proposals = [returning("b", 0.2), returning("b", 0.1, ARGUMENT)]
    assert b"use(b)" in run(proposals, line=3).fixes[0].fixed
    assert b"use(a)" in run(proposals, line=2).fixes[0].fixed


def test_the_others_go_on_after_a_damaged_learner():
    outcome = run(Damaged(), [returning("b")])
    assert outcome.trace[0].error == "its checksum differs"
    assert outcome.fixes[0].learner == "l1"


def test_the_theory_gives_the_papers_figures():
    table_4 = {
        "CC": 481,
        "CW": 236,
        "CU": 105,
        "WC": 143,
        "WW": 1894,
        "WU": 473,
        "UC": 125,
        "UW": 1179,
        "UU": 1199,
    }
    bugs = [cell for cell, count in table_4.items() for _ in range(count)]
    tokens, tree = (
        LearnerOutcomes(*({n for n, bug in enumerate(bugs) if bug[side] == mark} for mark in "CU"))
        for side in (0, 1)
    )
    assert predict([tokens, tree], len(bugs)) == (947, 8338)
    assert predict([tree, tokens], len(bugs)) == (854, 7612)
    assert {predict(order, len(bugs), optimal=True).correct for order in permutations([tokens, tree])} == {
        1090
    }
    assert advantage(tokens, tree) == 947 - 854
    assert best_order({"at": tree, "st": tokens}, len(bugs)) == ("st", "at")


@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(st.text("CWU", min_size=n, max_size=n), min_size=1, max_size=8)
    )
)
@pytest.mark.parametrize("optimal", [False, True])
def test_the_theory_predicts_the_real_cascade(optimal, bugs):
    answers = {
        "C": [returning("b"), ALONE],
        "W": [returning("c"), returning("b")],
        "U": [ALONE, returning("b")],
    }
    if optimal:  # it throws out what is wrong
        answers["W"] = []
    outcomes = [
        run_paper_cascade([PrecomputedLearner(str(n), answers[mark]) for n, mark in enumerate(bug)], METHOD)
        for bug in bugs
    ]
    correct = sum(b"return b" in fix.fixed for outcome in outcomes for fix in outcome.fixes)
    records = [
        LearnerOutcomes(*({n for n, bug in enumerate(bugs) if bug[side] == mark} for mark in "CU"))
        for side in range(len(bugs[0]))
    ]
    assert predict(records, len(bugs), optimal) == (correct, sum(len(outcome.trace) for outcome in outcomes))
