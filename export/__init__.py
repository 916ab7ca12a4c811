"""From checkpoints to the ONNX files and manifests that ship."""
