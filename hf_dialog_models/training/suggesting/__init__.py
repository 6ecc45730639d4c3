"""What to label next: `pool` samples the input, `ranking` orders the sample, and `sheet` writes the best of it."""
