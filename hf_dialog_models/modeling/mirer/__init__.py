"""MIRER: each turn's dialogue act and emotion."""
