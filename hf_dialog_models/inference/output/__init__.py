"""Labelled conversations as JSON Lines, CSV, Parquet, a terminal table or an HTML report."""

from .destination import check_output, needs_all_scores, open_writer
from .results import Labelled, Results

__all__ = ["Labelled", "Results", "check_output", "needs_all_scores", "open_writer"]
