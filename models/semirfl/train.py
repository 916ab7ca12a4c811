"""Trains word2vec, then the ranking without CNNs, then the CNNs and their fusion. Run it again to resume."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from math import ceil
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from gensim.models import Word2Vec
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from bugsieve.arrays import Ints
from bugsieve.localize.index.terms import unpack
from bugsieve.localize.rankers.semirfl import STATEMENT_WORDS, UNKNOWN_WORDS, word_ids
from models.localize.listwise import listwise_loss
from models.progress import CpuBudget, save_checkpoint
from models.semirfl.examples import Example, read_examples
from models.semirfl.network import SemirFLNetwork

WIDTH = 64
_LEARNING_RATE = 5e-4
_BATCH, _NEGATIVES, _POSITIVES, _GROUP = 8, 10, 2, 12


def word_vectors(examples: Sequence[Example]) -> tuple[Ints, Tensor]:
    """Returns the sorted vocabulary, and skip-gram vectors for it and for the unknown words."""
    files = {
        rows[:96]: rows for example in examples for rows in example.statements.values()
    }  # one version of each
    texts = [*(example.report for example in examples), *map(unpack, files.values())]
    sentences = [text[text > 0].tolist() for text in texts]
    learned = Word2Vec(
        [list(map(str, words)) for words in sentences],
        vector_size=WIDTH,
        sg=1,
        min_count=5,
        workers=1,
        epochs=3,
        seed=0,
    ).wv
    vocabulary = np.array([0, *sorted(map(int, learned.index_to_key))], np.uint32)
    known = torch.from_numpy(learned[list(map(str, vocabulary[1:]))])
    unknown = torch.randn(UNKNOWN_WORDS, WIDTH, generator=torch.Generator().manual_seed(0))
    vectors = torch.cat([torch.zeros(1, WIDTH), known - known.mean(0), unknown])
    return vocabulary, torch.nn.functional.normalize(vectors) * WIDTH**0.5


def _padded(rows: Sequence[np.ndarray]) -> Tensor:
    return pad_sequence(list(map(torch.from_numpy, rows)), batch_first=True)


def _batches(examples: Sequence[Example], size: int, random: np.random.Generator) -> Iterator[list[Example]]:
    order = random.permutation(len(examples))
    for start in range(0, len(order), size):
        yield [examples[place] for place in order[start : start + size]]


def _train_without_cnns(
    network: SemirFLNetwork, examples: Sequence[Example], random: np.random.Generator
) -> None:
    optimizer = torch.optim.AdamW(network.plain.parameters())
    for rate in np.geomspace(2e-2, 5e-4, 12):
        optimizer.param_groups[0]["lr"] = rate
        for batch in _batches(examples, 32, random):
            present, fixed = (
                _padded([np.ones_like(e.fixed) for e in batch]),
                _padded([e.fixed for e in batch]),
            )
            loss = listwise_loss(network.plain(_padded([e.inputs for e in batch]))[..., 0], present, fixed)
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
    network.plain.requires_grad_(False)


def _encode_files(network: SemirFLNetwork, files: Sequence[Ints]) -> Tensor:
    """Encodes the files in groups of similar length, which saves padding and fits the CPU's cache."""
    order = np.argsort([len(statements) for statements in files])
    groups = np.array_split(order, ceil(len(files) / _GROUP))
    return torch.cat([network.source(_padded([files[n] for n in group])) for group in groups])[
        order.argsort()
    ]


def scores(
    network: SemirFLNetwork, vocabulary: Ints, batch: Sequence[Example], places: Sequence[Sequence[int]]
) -> tuple[Tensor, Tensor]:
    """Returns the scores without the CNNs and with them, for equally many files of each report."""
    rows = [unpack(example.statements[n]) for example, own in zip(batch, places, strict=True) for n in own]
    sources = _encode_files(network, [word_ids(vocabulary, row).reshape(-1, STATEMENT_WORDS) for row in rows])
    reports = network.report(_padded([word_ids(vocabulary, example.report) for example in batch]))
    semantic_score = network.match(reports.float(), sources.float().reshape(len(batch), len(places[0]), -1))
    return network.fuse(
        _padded([e.inputs[list(own)] for e, own in zip(batch, places, strict=True)]), semantic_score
    )


def _sample(
    network: SemirFLNetwork, example: Example, random: np.random.Generator
) -> tuple[list[int], Tensor]:
    """Samples fixed files and hard negatives, and returns them with their log sampling corrections."""
    read = np.array(list(example.statements))
    right, wrong = read[example.fixed[read]], read[~example.fixed[read]]
    probabilities = (
        (network.plain(torch.from_numpy(example.inputs[wrong]))[:, 0].double() * 0.7).softmax(0).numpy()
    )
    right = random.permutation(right)[:_POSITIVES]
    drawn = random.choice(len(wrong), _NEGATIVES + _POSITIVES - len(right), p=probabilities)
    return [*right, *wrong[drawn]], torch.from_numpy(
        np.log(np.append(np.ones(len(right)), probabilities[drawn] * len(drawn)))
    )


def _loss(
    network: SemirFLNetwork, vocabulary: Ints, batch: Sequence[Example], random: np.random.Generator
) -> Tensor:
    places, drawn = zip(*(_sample(network, example, random) for example in batch), strict=True)
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        fused = scores(network.train(), vocabulary, batch, places)[1]
    fixed = _padded([example.fixed[own] for example, own in zip(batch, places, strict=True)])
    return listwise_loss(fused - torch.stack(drawn), torch.ones_like(fixed), fixed)


def _accuracies(network: SemirFLNetwork, vocabulary: Ints, examples: Sequence[Example]) -> str:
    hits = []
    with torch.no_grad():
        for example in examples:
            both = scores(network.eval(), vocabulary, [example], [list(example.statements)])
            hits.append(
                [
                    [example.fixed[one[0].argsort(descending=True)[:k].numpy()].any() for k in (1, 5, 10)]
                    for one in both
                ]
            )
    without, with_cnns = np.mean(hits, 0).round(3)
    return f"Accuracy@1/5/10 on tuning reports: {with_cnns}, and {without} without the CNNs"


def fit(
    sets: Mapping[str, Sequence[Example]],
    words: Callable[[], tuple[Ints, Tensor]],
    out: Path,
    epochs: int,
    validation: Sequence[Example] = (),
    minutes: float | None = None,
) -> None:
    """Trains into `out`.

    `words` gives the result of `word_vectors`. The CNNs stop early once `minutes` of CPU time are used.
    """
    examples = [
        e for own in sets.values() for e in own if e.fixed.any() and not e.fixed[list(e.statements)].all()
    ]
    stored: dict[str, Any] = torch.load(out) if out.exists() else {"epoch": 0}
    clock = CpuBudget(minutes, stored.get("seconds", 0.0))
    if stored["epoch"]:
        vocabulary, network = load(out)
    else:
        vocabulary, vectors = words()
        torch.manual_seed(0)
        network = SemirFLNetwork(vectors)
        _train_without_cnns(network, examples, np.random.default_rng(0))
    optimizer = torch.optim.AdamW([p for p in network.parameters() if p.requires_grad], weight_decay=0.05)
    if stored["epoch"]:
        optimizer.load_state_dict(stored["optimizer"])
    for epoch in range(stored["epoch"], epochs):
        random, steps = np.random.default_rng(epoch), ceil(len(examples) / _BATCH)
        for step, batch in enumerate(tqdm(_batches(examples, _BATCH, random), total=steps, mininterval=30)):
            if (share := max((epoch + step / steps) / epochs, clock.share)) >= 1:
                break
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - share)
            _loss(network, vocabulary, batch, random).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
        if validation:
            click.echo(_accuracies(network, vocabulary, validation), err=True)
        state = {
            "weights": network.state_dict(),
            "optimizer": optimizer.state_dict(),
            "vocabulary": vocabulary.tolist(),
        }
        save_checkpoint(out, state | {"epoch": epoch + 1, "seconds": clock.seconds, "sets": list(sets)})
        if clock.share >= 1:
            break


def train(folder: Path, out: Path, epochs: int) -> None:
    sets, validation = read_examples(folder, held_out=False), read_examples(folder, held_out=True)
    fit(sets, lambda: word_vectors([*chain(*sets.values())]), out, epochs, [*chain(*validation.values())])


def load(path: Path) -> tuple[Ints, SemirFLNetwork]:
    stored = torch.load(path)
    network = SemirFLNetwork(stored["weights"]["words.weight"])
    network.load_state_dict(stored["weights"])
    network.plain.requires_grad_(False)
    return np.array(stored["vocabulary"], np.uint32), network.eval()


@click.command(help=__doc__)
@click.argument("examples", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--epochs", default=1)
def main(examples: Path, out: Path, epochs: int) -> None:
    train(examples, out, epochs)


if __name__ == "__main__":
    main()
