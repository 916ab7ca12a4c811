"""Times a beam search of width five on one thread, in ONNX and in eager PyTorch."""

import json
from functools import partial
from pathlib import Path
from time import process_time

import click
import torch

from bugsieve.inference.runtime import WEIGHTS
from bugsieve.java.windows import encode_window
from bugsieve.repair.learners.neural.beam import beam_search
from bugsieve.repair.learners.neural.learner import BEAM, SHIPPED, ExportedNetwork
from bugsieve.repair.learners.neural.outputs import OUTPUTS
from models.mining.fixes import read_fixes
from models.repair import checkpoints, eager
from models.repair.proposals import sample


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--methods", default=100)
def main(data: Path, methods: int) -> None:
    torch.set_num_threads(1)
    described = [fix.features for fix in sample(read_fixes(data, "test"), True, methods)]
    for name in SHIPPED:
        network, _ = checkpoints.load(checkpoints.SHIPPED / f"{name}.pt")
        windows = [
            encode_window(one, 0, one.length, network.vocabulary, network.settings.tree) for one in described
        ]
        times = {}
        for label, read in (
            ("eager", partial(eager.read, network)),
            ("onnx", ExportedNetwork(WEIGHTS / name).read),
        ):
            started = process_time()
            for window in windows:
                beam_search(read(window), OUTPUTS[network.settings.output](window), BEAM)
            times[f"{label} ms"] = round(1000 * (process_time() - started) / len(windows), 1)
        click.echo(
            json.dumps({"learner": name, **times, "ratio": round(times["eager ms"] / times["onnx ms"], 1)})
        )


if __name__ == "__main__":
    main()
