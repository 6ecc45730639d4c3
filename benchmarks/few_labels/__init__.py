"""Training on few labels: `hf-dialog train` beside its peers. Run `python -m benchmarks.few_labels --help`."""
