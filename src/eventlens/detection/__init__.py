"""Running a model folder on ONNX Runtime and decoding its output into events."""
