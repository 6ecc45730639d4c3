"""Pipelines, live conversations, bulk annotation and its outputs."""
