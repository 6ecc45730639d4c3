"""Commonsense reactions to an utterance: ATOMIC look-up and COMET generation."""
