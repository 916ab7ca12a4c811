"""A tiny run of the adapter's training, from a team's history to a served fix."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import save_file

from bugsieve.execution.suite import Failure
from bugsieve.inference.lm.adapter import Adapter
from bugsieve.inference.lm.decoding import AnswerTree
from bugsieve.inference.lm.model import LanguageModel, Reading
from bugsieve.inference.lm.prepare import prepare
from bugsieve.inference.lm.pretrained import Pretrained, download
from bugsieve.inference.lm.prompt import Prompt
from bugsieve.java.diff import diff, patch
from bugsieve.java.source import Source
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learner import Context
from bugsieve.repair.learners.lm.learner import language_learner
from bugsieve.workspace.settings import UserSettings
from models.lm import evaluate, examples, train
from models.lm.settings import Settings
from models.mining import own
from support import Project, in_class

WIDTH, VOCABULARY = 64, 49_152
SETTINGS = Settings(rank=16, rate=1e-2, warm_up=3, epochs=70, batch_tokens=400)


def closer(name, call="flush"):
    return in_class(f"void close{name}(Sink sink) {{ sink.{call}(); sink.close({len(name)}); }}")


def closing(call):
    """A method like those of the training, since one random layer cannot be trusted to generalize."""
    return Source(closer("Abb", call).encode()).methods[0]


def run(command, *args):
    ran = CliRunner().invoke(command.main, list(map(str, args)), catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.output


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """One random layer."""
    folder, dice = tmp_path_factory.mktemp("base"), np.random.default_rng(0)
    config = {"model_type": "llama", "hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config | {"tie_word_embeddings": True}))
    shutil.copy(download(UserSettings().lm_model, "tokenizer.json"), folder)
    matrices = [*(f"self_attn.{k}" for k in "qkvo"), "mlp.gate", "mlp.up", "mlp.down"]
    weights = {f"layers.0.{name}_proj": dice.normal(0, 0.1, (WIDTH, WIDTH)) for name in matrices}
    gains = ("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm")
    weights |= {name: np.ones(WIDTH) for name in gains}
    weights["embed_tokens"] = dice.normal(0, 0.4, (VOCABULARY, WIDTH))
    tensors = {f"model.{name}.weight": one.astype(np.float32) for name, one in weights.items()}
    save_file(tensors, folder / "model.safetensors")
    return Pretrained(str(folder))


@pytest.fixture(scope="module")
def data(base, tmp_path_factory):
    """From a team that always mends `flush` into `drain`."""
    folder = tmp_path_factory.mktemp("team")
    project, names = Project(folder / "repository"), ["A" + "b" * length for length in range(8)]
    project.commit("Start", {f"{name}.java": closer(name) for name in names})
    for name in names:
        project.commit(f"Fix lost data in {name}", {f"{name}.java": closer(name, "drain")})
    run(own, folder / "repository", folder / "fixes")
    assert "from 8 fixes" in run(examples, folder / "fixes", folder / "examples", "--base", base.name)
    shutil.copy(folder / "examples/train.pickle", folder / "examples/valid.pickle")
    return folder / "examples"


@pytest.fixture(scope="module")
def trained(base, data, tmp_path_factory):
    train.train(data, folder := tmp_path_factory.mktemp("adapter"), base, None, SETTINGS, compiled=False)
    return folder


@pytest.fixture(scope="module")
def prepared(base, trained, tmp_path_factory):
    prepare(base.name, folder := tmp_path_factory.mktemp("lm"), lambda *_: None, trained)
    return folder


def test_a_teams_adapter_writes_the_teams_fix(base, data, trained, cli, project):
    before = json.loads(run(evaluate, data, "--base", base.name))
    after = json.loads(run(evaluate, data, "--base", base.name, "--adapter", trained))
    assert before["fix 1/1000"] == 0 and after["fix 1/10"] > 0.6

    assert cli("learners", "add", trained).out == "Added lm.\n"
    (method,) = cli("fix", project.write("A.java", closer("Unseen")), "--json").json["methods"]
    assert method["fixes"][0]["learner"] == "lm"
    assert method["fixes"][0]["fixed"] in closer("Unseen", "drain")
    assert method["fixes"][0]["verdict"] == "unsure"


def test_written_answers_are_distinct_and_score_as_their_text_does_when_read_whole(prepared):
    model, prompt = LanguageModel(prepared), Prompt(closing("flush"))
    tree, start = AnswerTree(model, prompt), model.encode(prompt.text())
    answers, chances = zip(*tree.write({1: 1.0, 2: 1.0}, 900, np.inf), strict=True)
    assert answers[np.argmax(chances)] == "b sink.drain();\nc."
    assert len(set(answers)) == len(answers) > 1
    for answer in (answers[0], "b\nc."):
        whole = Reading(model, start + model.encode(answer)[1:]).chances[len(start) :].sum()
        assert np.log(tree.score([answer])[0]) == pytest.approx(whole, abs=0.1)
    assert tree.score(answers[:1])[0] == pytest.approx(chances[0], rel=0.1)
    assert {answer[0] for answer, _ in tree.write({2: 1.0}, 900, np.inf)} == {"c"}


def test_it_scores_the_candidates_of_others_and_writes_for_the_tests(prepared):
    learner, method = language_learner(prepared), closing("flush")
    fixed = [closing(call).words for call in ("reset", "drain")]
    given = [Candidate(diff(method.words, words), 0.1) for words in fixed]
    scores = [one.score for one in learner.rescore(Context(method), given)]
    assert sum(scores) == pytest.approx(1) and scores[1] > 0.9

    context = Context(method, failures=[Failure("SinkTest#closes", "data is lost")], budget=3)
    written = [patch(method.words, one.hunks) for one in learner.with_tests().propose(context)]
    assert written[0] == fixed[1] and method.words not in written


def test_training_goes_on_from_an_adapter(base, data, trained, tmp_path):
    run(train, data, tmp_path, "--base", base.name, "--start", trained, "--epochs", 1)
    manifest = Adapter(tmp_path).manifest
    assert manifest.figures["fix 1/10"] > 0.6 and len(manifest.trained_on) == 2


def test_an_interrupted_training_resumes_to_the_same_weights(base, data, tmp_path, monkeypatch):
    settings, write = replace(SETTINGS, epochs=2), train.write_whole
    train.train(data, tmp_path / "whole", base, None, settings, compiled=False)

    def write_and_die(*args):
        write(*args)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(train, "_SAVE_SECONDS", 0)
        patched.setattr(train, "write_whole", write_and_die)
        train.train(data, tmp_path / "parts", base, None, settings, compiled=False)
    assert Adapter(tmp_path / "parts").manifest.figures["steps"] == 1
    train.train(data, tmp_path / "parts", base, None, settings, compiled=False)
    assert Adapter(tmp_path / "parts").manifest.checksums == Adapter(tmp_path / "whole").manifest.checksums
