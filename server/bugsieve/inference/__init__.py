"""Runs models: onnxruntime, the language model and the chat client."""
