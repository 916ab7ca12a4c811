"""`lm` without an adapter, on a model that these tests download once from the Hugging Face Hub."""

import json
import shutil

import numpy as np
import onnx
import pytest

from bugsieve.inference.lm.model import Reading
from bugsieve.inference.lm.prepare import prepare
from bugsieve.inference.runtime import read_manifest, write_model
from bugsieve.java.diff import patch
from bugsieve.repair.learner import Context
from bugsieve.repair.learners.lm.learner import Rewriter, language_learner
from bugsieve.workspace.settings import UserSettings
from support import in_class, last_method

SEARCH = """/** The index of the key in the sorted array, or -1. */
    static int find(int[] values, int key) {
        int low = 0;
        int high = values.length - 1;
        while (low <= high) {
            int middle = (low + high) / 2;
            if (values[middle] == key) {
                return middle;
            } else if (values[middle] < key) {
                low = middle + 1;
            } else {
                high = low - 1;
            }
        }
        return -1;
    }"""


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder, steps = tmp_path_factory.mktemp("lm"), set()
    prepare(UserSettings().lm_model, folder, lambda step, done, total: steps.add(step))
    assert "Converting" in steps
    return folder


def test_a_branch_scores_as_its_text_does_when_read_whole(prepared):
    model = language_learner(prepared).model
    texts = [
        model.encode(f"int sum = 0;\nfor (int i = 0; i {sign} n; i++) sum += a[i];") for sign in ("<", "<=")
    ]
    fork = next(n for n, (a, b) in enumerate(zip(*texts, strict=True)) if a != b)
    reading = Reading(model, texts[0])
    branched, _ = reading.branch_chances([(fork, texts[1][fork:]), (2, texts[0][2:9])])
    assert np.abs(branched - Reading(model, texts[1]).chances[fork:]).mean() < 0.3
    assert reading.chances[fork] > branched[0] + 1


def test_it_judges_alike_whatever_the_line_endings(prepared):
    found = [
        language_learner(prepared).propose(Context(last_method(text)))
        for text in (SEARCH, SEARCH.replace("\n", "\r\n"))
    ]
    assert found[0] == found[1]
    assert (
        patch(last_method(SEARCH).words, found[0][0].hunks)
        == last_method(SEARCH.replace("low - 1", "middle - 1")).words
    )


def test_it_writes_a_line_that_no_mutation_gives(prepared):
    method = last_method(SEARCH.replace("low - 1", "middle - 1").replace("(low + high) / 2", "0"))
    written = {
        " ".join(patch(method.words, c.hunks))
        for c in Rewriter(language_learner(prepared), 24).propose(Context(method, budget=4000))
    }
    assert any("middle = ( low + high ) / 2 ;" in text for text in written)


def test_what_an_earlier_release_prepared_keeps_working(prepared, cli, project, tmp_path):
    files = {name: (prepared / name).read_bytes() for name in ("tables.npz", "tokenizer.json")}
    files["model.onnx"] = onnx.load(prepared / "model.onnx").SerializeToString()
    settings = {key: read_manifest(prepared).settings[key] for key in ("model", "start", "past")}
    write_model(tmp_path / "data/learners/lm", "lm", "language-1", files, [], {}, settings)
    (method,) = cli("fix", project.write("A.java", in_class(SEARCH)), "--json").json["methods"]
    assert "high = middle - 1" in method["fixes"][0]["fixed"]
    assert "more natural" in method["fixes"][0]["reason"]


def test_a_user_adds_it_uses_it_and_removes_it(cli, project, tmp_path):
    path = project.write("A.java", in_class(SEARCH))
    assert cli("learners", "add", "lm").out == "Added lm.\n"
    assert cli("learners", "--json").json["learners"][-1]["name"] == "lm"
    (method,) = cli("fix", path, "--json").json["methods"]
    assert method["trace"][-1]["learner"] == "lm"
    assert any(
        "high = middle - 1" in fix["fixed"] and "language model" in fix["reason"] for fix in method["fixes"]
    )

    folder = tmp_path / "data/learners/lm"
    (folder / "tables.npz").unlink()
    ran = cli("fix", path, "--json")
    assert "cannot be read" in ran.err and ran.json["methods"][0]["fixes"]
    assert cli("learners", "remove", "lm").status == 0
    project.write("bugsieve.toml", 'learners = ["pattern", "lm"]')
    assert [stage["learner"] for stage in cli("fix", path, "--json").json["methods"][0]["trace"]] == [
        "pattern"
    ]


async def test_the_editor_adds_it_with_progress(editor):
    await editor.start()
    await editor.open(in_class(SEARCH))
    send, place = (
        editor.client.protocol.send_request_async,
        {"uri": editor.uri, "position": {"line": 2, "character": 9}},
    )
    assert (await send("bugsieve/suggest", place)).lacksLm
    editor.client.progress_reports["bar"] = []
    assert await send("bugsieve/addLm", {"workDoneToken": "bar"}) == UserSettings().lm_model
    assert "Converting" in editor.client.progress_reports["bar"][-2].message
    assert (await send("bugsieve/suggest", place)).trace[-1].learner == "lm"
    assert "Because " in await editor.hover(3)


def test_a_model_that_cannot_be_used_is_named_and_the_old_one_stays(cli, prepared, tmp_path, user_settings):
    shutil.copytree(prepared, tmp_path / "data/learners/lm")
    (other := tmp_path / "other").mkdir()
    (other / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    user_settings(f'lm-model = "{other}"')
    assert cli("learners", "add", "lm").is_refusal("not a Llama or Qwen2 model")
    assert cli("learners", "add", "lm", "--model", "not a name").is_refusal("cannot be downloaded")
    assert cli("learners", "--json").json["learners"][-1]["model"] == UserSettings().lm_model
