"""The pretrained language model behind `lm`: its download, its graph and its scores."""
