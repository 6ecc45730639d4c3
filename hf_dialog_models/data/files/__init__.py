"""People's own files to conversations: each format yields `Turn`s, and a `Spool` checks and groups them."""

from .formats import FORMATS
from .options import ReadOptions
from .reading import folder_would_read, open_conversations, read_dialogues
from .spool import Spool

__all__ = [
    "FORMATS",
    "ReadOptions",
    "Spool",
    "folder_would_read",
    "open_conversations",
    "read_dialogues",
]
