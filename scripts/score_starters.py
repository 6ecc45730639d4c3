"""Score models as docs/starters.md reports them: on validation data, or with --test on the test splits."""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # `benchmarks` is not installed with the package.

from benchmarks.turn_labels import held_out_figures, unseen_corpus_figures
from benchmarks.unhappy_customers import forecast_figures, peer_figures, tagger_figures
from benchmarks.views import Reader

VALIDATION = ["validation"], ["swda/validation"]
# CPED has one split, and nothing is chosen on it.
TEST = ["test_pt_br", "test_pt_pt"], ["swda/test", "cped/validation"]


def figures(name: str, tagger: str, test: bool) -> dict[str, Any]:
    chats, corpora = TEST if test else VALIDATION
    if name == "peers":
        return {"maia": peer_figures(chats)}
    reader = Reader(name)
    if reader.model.config.forecasts:
        return {"maia": forecast_figures(reader, Reader(tagger), chats)}
    unseen = {"maia": tagger_figures(reader, chats), "corpora": unseen_corpus_figures(reader, corpora)}
    return unseen if test else unseen | {"held out": held_out_figures(reader)}


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help='starters, folders, or "peers"')
    parser.add_argument("--tagger", default="mirer", help="whose last negativity a forecast must beat")
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--output", type=Path, default=Path("results/starters"))
    arguments = parser.parse_args()

    arguments.output.mkdir(parents=True, exist_ok=True)
    for name in arguments.models:
        found = figures(name, arguments.tagger, arguments.test)
        path = arguments.output / f"{Path(name).name}-{'test' if arguments.test else 'validation'}.json"
        path.write_text(json.dumps(found, indent=1) + "\n")
        for part, groups in found.items():
            for group, rows in groups.items():
                for row, values in rows.items():
                    cells = ", ".join(f"{key} {value:.4g}" for key, value in values.items())
                    print(f"{name}: {part}, {group}, {row}: {cells}")
