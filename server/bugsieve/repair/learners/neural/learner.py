"""The learners that run an exported network over a method's windows."""

import shutil
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

from bugsieve.arrays import Floats, Ints
from bugsieve.errors import InputError
from bugsieve.inference.runtime import MANIFEST, WEIGHTS, Graph, Model
from bugsieve.java.diff import Hunk, patch
from bugsieve.java.features import describe
from bugsieve.java.source import Method
from bugsieve.java.windows import INPUT_FORMAT, WINDOW, Vocabulary, Window, encode_window, window_spans
from bugsieve.repair.candidates import Candidate, best_first, hint_weight
from bugsieve.repair.learner import Context, Learner, Setup, Traits
from bugsieve.repair.learners.neural.beam import Decoder, beam_search
from bugsieve.repair.learners.neural.outputs import OUTPUTS
from bugsieve.repair.registry import reserved_names
from bugsieve.repair.store import VALID_NAME, added_names, install, learner_folder
from bugsieve.workspace.folders import stamp

SHIPPED = NAMES = ("edit", "st", "at", "sr")
"""The networks that come with bugsieve."""
BEAM = 5
MAX_WINDOWS = 12
FILES = ENCODER, DECODER, WORDS = "encoder.onnx", "decoder.onnx", "words.json"


class ExportedNetwork:
    """A network as two graphs: the encoder of a window, and one step of the decoder."""

    def __init__(self, folder: Path) -> None:
        model = Model(folder, INPUT_FORMAT, FILES)
        self.manifest, self.settings = model.manifest, model.manifest.settings
        self.vocabulary = Vocabulary(msgspec.json.decode(model.files[WORDS], type=list[str]))
        self._encoder: Graph = model.graph(ENCODER)
        self._decoder: Graph = model.graph(DECODER)

    def read(self, window: Window) -> Decoder:
        memory, keys, pointer_keys = self._encoder(rows=window.rows[None])
        encoded = {
            "ids": np.ascontiguousarray(window.rows[None, :, 0]),
            "memory": memory,
            "keys": keys,
            "offers": pointer_keys,
        }
        cache = np.zeros((1, *self.settings["cache_shape"]), np.float32)

        def step(steps: Ints, parents: Ints) -> Floats:
            nonlocal cache
            probabilities, cache = self._decoder(steps=steps, cache=cache.take(parents, 0), **encoded)
            return probabilities

        return step


@lru_cache(16)
def _load(folder: Path, stamp: int) -> ExportedNetwork:
    """Loads it once for the process, unless the user replaces the learner."""
    return ExportedNetwork(folder)


class NeuralLearner(Learner):
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.traits = Traits(is_calibrated=name in SHIPPED, is_second_opinion=name in SHIPPED[1:])

    @property
    def network(self) -> ExportedNetwork:
        return _load(self.folder, stamp(self.folder))

    def describe(self) -> dict[str, object]:
        manifest, settings = self.network.manifest, self.network.settings
        kind = "attention RNN" if settings["recurrent"] else "transformer"
        reads = "syntax tree" if settings["tree"] else "tokens"
        writes = "a diff" if settings["output"] == "edits" else "tokens"
        return {
            "description": f"{kind}, {reads} to {writes}",
            "folder": str(self.folder),
            "figures": manifest.figures,
        }

    def explain(self, margin: float) -> str:
        return "{} learned such edits from fixes in other code"

    def propose(self, context: Context) -> list[Candidate]:
        method, hint = context.method, context.hint
        network, features = self.network, describe(method)
        found: dict[tuple[str, ...], Candidate] = {}
        unchanged_score = 1.0
        for start, end in _windows(features.length, hint):
            window = encode_window(features, start, end, network.vocabulary, network.settings["tree"])
            outputs = beam_search(
                network.read(window), OUTPUTS[network.settings["output"]](window, hint), BEAM
            )
            for words, candidate in _merge_duplicates(method, outputs, hint).items():
                if words not in found or found[words].score < candidate.score:
                    found[words] = candidate
            unchanged_score = min(unchanged_score, found.pop(method.words, Candidate((), 0.0)).score)
        candidates = [*found.values(), Candidate((), unchanged_score)]
        return best_first(candidates, hint)[: 2 * BEAM]


def _merge_duplicates(
    method: Method, outputs: list[tuple[float, list[Hunk]]], hint: range | None
) -> dict[tuple[str, ...], Candidate]:
    """Merges the outputs that give the same tokens, and adds up their probabilities."""
    distinct: dict[tuple[str, ...], Candidate] = {}
    for probability, hunks in outputs:
        words = patch(method.words, hunks)
        first = distinct.get(words, Candidate(hunks, 0.0))
        distinct[words] = first._replace(score=min(first.score + probability / hint_weight(hunks, hint), 1.0))
    return distinct


def _windows(length: int, hint: range | None) -> list[tuple[int, int]]:
    """Returns a method's windows. Of a very long method, only those nearest to the hint or the start."""
    middle = hint.start if hint else 0
    return sorted(window_spans(length), key=lambda span: abs(span[0] + WINDOW // 2 - middle))[:MAX_WINDOWS]


def add_network(folder: Path) -> str:
    """Copies an exported learner. One that still bears a shipped learner's name is named after its folder."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    name = ExportedNetwork(folder).manifest.name
    name = folder.resolve().name if name in reserved_names() else name
    if name in reserved_names() or not VALID_NAME.fullmatch(name):
        raise InputError(f"a learner cannot be added as {name!r}; export it with another --name")
    install(name, lambda new: [shutil.copyfile(folder / file, new / file) for file in (MANIFEST, *FILES)])
    return name


def learners(setup: Setup) -> list[Learner]:
    """A team's own network knows its code best, so it leads the shipped ones."""
    added = {name: learner_folder(name) for name in added_names() if name not in reserved_names()}
    return [NeuralLearner(*pair) for pair in (added | {name: WEIGHTS / name for name in SHIPPED}).items()]
