"""The loss of both rankers: a softmax over each report's candidates."""

from torch import Tensor


def listwise_loss(scores: Tensor, present: Tensor, fixed: Tensor) -> Tensor:
    """Returns the mean of two losses: for finding any of a fix's files, and for finding each of them."""
    log_probabilities = scores.float().masked_fill(~present, -1e4).log_softmax(1)
    each = (log_probabilities * fixed).sum(1) / fixed.sum(1)
    return -(each + log_probabilities.masked_fill(~fixed, -1e4).logsumexp(1)).mean() / 2
