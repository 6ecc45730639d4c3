"""Leave `accelerate launch`'s process group cleanly."""

import atexit

from accelerate import PartialState


def close_group_at_exit() -> None:
    """A gloo thread that outlives Python can abort a process that has finished its work."""
    if (state := PartialState()).use_distributed:
        atexit.register(state.destroy_process_group)
