"""The `hf-dialog` command. It stands beside the model package so that `--help` does not import torch."""
