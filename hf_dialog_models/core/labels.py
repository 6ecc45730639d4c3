"""How labels are spelt and compared."""

import re
import unicodedata
from functools import lru_cache

# How R, pandas, SQL and Excel write a gap. "NA" is one only in capitals, because "na" is a Switchboard act.
MISSING_LABELS = {"", "n/a", "#n/a", "nan", "null"}
EITHER = "|"  # A partial label, such as "question|request", allows any of its parts.


@lru_cache(maxsize=1024)
def normalize_label(label: str) -> str | None:
    """One spelling for "Joy", " joy" and "JOY.", the same in every file; `None` for a gap."""
    label = " ".join(unicodedata.normalize("NFKC", label).split())
    spelling = re.sub(r"(?<=\w)(\.0)*\.?$", "", unicodedata.normalize("NFKC", label.lower()))
    return None if label == "NA" or spelling in MISSING_LABELS else spelling
