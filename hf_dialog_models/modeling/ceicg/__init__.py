"""CEICG: a forecast of the next turn's labels."""
