"""Everything that defines the adapter's examples and its training."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    most_hunks: int = 3
    answer_tokens: int = 112
    """A longer fix cannot be guessed."""
    prompt_tokens: int = 1200
    reported: float = 0.25
    """The share of fixes whose commit's subject stands in for a report."""
    injected: float = 0.3
    """The share of fixed methods that get a made-up bug, for the slips that never reach a commit."""
    rank: int = 24
    rate: float = 1e-3
    warm_up: int = 40
    """The steps over which the rate rises. It then falls to nothing."""
    epochs: float = 2.0
    minutes: float | None = None
    """If the epochs would take longer, the rate falls so as to end then."""
    batch_tokens: int = 16_384
    seed: int = 0
