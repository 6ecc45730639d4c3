"""Export to ONNX, and run the result in ONNX Runtime."""
