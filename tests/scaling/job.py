"""Run an engine's example on two workers, of which one is killed: `job.py ENGINE FOLDER MODEL BUCKET_TURNS`."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from benchmarks.clusters import local_cluster

engine, folder, model, bucket_turns = sys.argv[1:]


def watched(label):
    """A worker notes each bucket that it labels. The first to finish its second dies before handing that in."""

    def watched_label(turns, model):
        labelled = label(turns, model)
        calls = sys.modules["hf_dialog_models.inference.annotate"]._kept_labeller.cache_info()
        with Path(folder, "calls").open("a") as notes:
            notes.write(f"{os.getpid()} {calls.misses} {turns['conversation'].nunique()}\n")
        if calls.hits:
            with suppress(FileExistsError):
                Path(folder, "killed").touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return labelled

    return watched_label


with local_cluster(engine, workers=2) as example:
    example.label = watched(example.label)
    example.main(f"{folder}/in", f"{folder}/out", model, int(bucket_turns))
