"""CEICG: the next speaker's emotion."""
