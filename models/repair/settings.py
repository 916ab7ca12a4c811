"""Everything that defines a learner and its training."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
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
    """The share of channels that dropout silences. Small data needs some."""
    words: int = 700
    steps: int = 5000
    batch: int = 64
    rate: float = 2e-3
    decay: float = 0.1
    unchanged: float = 0.1
    """The share of examples that are correct code, to be left alone."""
    injected: float = 0.4
    """The share whose bug is made up."""
    averaging: float = 0.002
    """The weights that are kept follow the trained ones by this share at each step."""
    seed: int = 0


LEARNERS = {
    "edit": Settings("edit", output="edits", decoder_layers=2),
    "st": Settings("st"),
    "at": Settings("at", tree=True),
    "sr": Settings("sr", recurrent=True, encoder_layers=1),
}


def tiny(settings: Settings) -> Settings:
    """Trains in seconds."""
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
