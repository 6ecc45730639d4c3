"""MIRER: each turn's labels, for several tasks at once."""
