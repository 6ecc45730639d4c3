"""Recipes, the Trainer, metrics and model cards."""
