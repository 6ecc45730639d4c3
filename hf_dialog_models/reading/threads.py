"""Conversations from rows that name the row they answer, as posts on Twitter and Reddit do."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .spool import Spool

NO_LINK = {"", "0", "-1", "none", "null", "nan", "na", "n/a"}
DECORATION = re.compile(r"^t[13]_|\.0$")  # Reddit marks a parent's kind, and one gap makes pandas write floats.


def link(text: str) -> str | None:
    bare = DECORATION.sub("", text.strip())
    return None if bare.lower() in NO_LINK else bare


def threaded(drafts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Give each row its thread's first id for a `conversation`. The links are held in memory, and the rest on disk."""
    with closing(Spool()) as spool:
        links = []
        for draft in drafts:
            spool.add(draft)
            links.append(draft.select(["id", "parent", "place"]))
        table = pa.concat_tables(links)
        parents = pc.index_in(table["parent"], table["id"], skip_nulls=True).fill_null(-1).to_numpy()
        roots, depths = climb(parents)
        # Replies to a post that the file lacks still belong together.
        names = pc.coalesce(table["parent"], table["id"], table["place"]).take(roots)
        depths *= bool((parents > np.arange(len(parents))).any())  # Otherwise the file's order will do.
        start = 0
        for draft in spool.tables():
            rows = slice(start, start := start + len(draft))
            yield draft.append_column("conversation", names[rows]).append_column("depth", pa.array(depths[rows]))


def climb(parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's root and depth, by doubling the step. Rows that lead into a circle share the circle's first row."""
    rows = np.arange(len(parents))
    above, depths, least = np.where(parents < 0, rows, parents), (parents >= 0).astype(np.int64), rows
    for _ in range(len(parents).bit_length()):
        above, depths, least = above[above], depths + depths[above], np.minimum(least, least[above])
    return least[above], depths
