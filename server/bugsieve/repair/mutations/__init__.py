"""The mutation operators of the `mutate` learner, and the features by which its prior ranks their edits."""
