"""A ConvoKit corpus. Its utterances are an ordinary table; the other files describe them."""

from .export import Bundle

BUNDLE = Bundle(marks=["index.json", "corpus.json"], holds=["utterances.jsonl", "utterances.json"])
