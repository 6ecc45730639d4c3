"""Every way in: files, folders, frames and lists of messages become turn tables.

A format (`tables/`, `transcripts/`, `exports/`) only names the cells that it finds. `Collector` checks and types them,
and `arrange` orders each conversation, the same for all formats.
"""

from .dialogues import stream_dialogues
from .files import folder_would_read
from .formats import FORMATS
from .options import ReadOptions
from .turns import Turns, open_turns, read_dialogues, read_table

__all__ = [
    "FORMATS",
    "ReadOptions",
    "Turns",
    "folder_would_read",
    "open_turns",
    "read_dialogues",
    "read_table",
    "stream_dialogues",
]
