"""Dialogue acts, emotions and next-turn emotion forecasts, as Hugging Face models."""
