"""Every way out for labelled turns: rows, summaries and the report.

A *labelled* turn table has, beside the columns of `core.turns`, a labeller's answers:

- `TASK` and `TASK_score` for each task, null for a blank turn, and if `needs_all_scores`, the struct `TASK_scores`;
- `negativity`, if the model has a negative label;
- with a forecast, the same under `next_TASK` and `next_negativity`, and `addressee` filled in;
- `truncated`, and optionally the struct `knowledge`.
"""

from .columns import to_frame
from .destination import check_fits, check_output, needs_all_scores, write
from .summaries import summarize

__all__ = ["check_fits", "check_output", "needs_all_scores", "summarize", "to_frame", "write"]
