"""Checkpoints by name, and the starters."""
