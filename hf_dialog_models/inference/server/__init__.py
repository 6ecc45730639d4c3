"""`hf-dialog serve`: the labeller behind HTTP."""
