"""The `lm` learner, which has a pretrained language model rank and write candidates."""
