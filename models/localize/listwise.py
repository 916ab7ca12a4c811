"""The loss of both rankers: a softmax over each report's candidates."""

from torch import Tensor


def listwise_loss(scores: Tensor, present: Tensor, fixed: Tensor) -> Tensor:
    """Half rewards finding any of a fix's files, and half finding each."""
    chances = scores.float().masked_fill(~present, -1e4).log_softmax(1)
    each = (chances * fixed).sum(1) / fixed.sum(1)
    return -(each + chances.masked_fill(~fixed, -1e4).logsumexp(1)).mean() / 2
