"""The low-rank adapter that turns a pretrained language model into a repair model."""
