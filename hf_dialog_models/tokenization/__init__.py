"""Dialogues to tensors."""
