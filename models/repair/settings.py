"""Everything that defines a learner and its training."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class TrainingSettings:
    name: str
    tree: bool = False
    """Read the depth-first syntax tree instead of the tokens."""
    output: str = "tokens"
    recurrent: bool = False
    width: int = 192
    heads: int = 6
    hidden: int = 512
    encoder_layers: int = 4
    decoder_layers: int = 1
    dropout: float = 0.3
    """The share of names whose spelling is hidden, so that learners rely on structure too."""
    noise: float = 0.0
    """The dropout rate of the hidden channels. Small data sets need some."""
    words: int = 700
    steps: int = 5000
    batch: int = 64
    rate: float = 2e-3
    decay: float = 0.1
    unchanged: float = 0.1
    """The share of examples that are correct code, to be left alone."""
    injected: float = 0.4
    """The share of examples whose bug is injected."""
    averaging: float = 0.002
    """The rate of the exponential moving average of the weights, which is what a checkpoint keeps."""
    seed: int = 0


LEARNERS = {
    "edit": TrainingSettings("edit", output="edits", decoder_layers=2),
    "st": TrainingSettings("st"),
    "at": TrainingSettings("at", tree=True),
    "sr": TrainingSettings("sr", recurrent=True, encoder_layers=1),
}


def tiny(settings: TrainingSettings) -> TrainingSettings:
    """Returns the settings of a network so small that it trains in seconds."""
    return replace(
        settings,
        width=32,
        heads=4,
        hidden=64,
        encoder_layers=1,
        decoder_layers=1,
        batch=8,
        rate=1e-2,
        injected=0.1,
    )
