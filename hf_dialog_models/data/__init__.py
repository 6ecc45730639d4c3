"""Corpora and users' files to dialogues."""
