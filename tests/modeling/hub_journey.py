"""Load, save, push and pull each checkpoint named on the command line, and print its logits at each stop as JSON.

Each stop is a fork of this process, which has paid for the slow imports but never imports our package.
"""

import json
import multiprocessing
import sys
from pathlib import Path

import datasets  # noqa: F401
from transformers import AutoModel, AutoProcessor, Pipeline, ProcessorMixin  # noqa: F401

DIALOGUE = {"utterances": ["is it awful ?", "it is lovely", "so"], "speakers": ["Ana", "Bo", "Cy"]}


def logits(model, processor):
    outputs = model(**processor(DIALOGUE, return_tensors="pt"))
    return [outputs[f"{task}_logits"].tolist() for task in model.config.predicted]


def load(name, order=(AutoModel, AutoProcessor)):
    assert "hf_dialog_models" not in sys.modules
    return [auto.from_pretrained(name, trust_remote_code=True) for auto in order]


def save_again(source, copy, repository):
    processor, model = load(source, (AutoProcessor, AutoModel))  # Either may be the first to need our code.
    model.save_pretrained(copy)
    processor.save_pretrained(copy)
    return logits(model, processor)


def push(source, copy, repository):
    model, processor = load(copy)
    model.push_to_hub(repository)
    return logits(model, processor)


def pull(source, copy, repository):
    return logits(*load(repository))


if __name__ == "__main__":
    found = {}
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as forks:
        for source in map(Path, sys.argv[1:]):
            places = (str(source), f"copy-of-{source.name}", f"ana/{source.name}")
            found[source.name] = {stop.__name__: forks.apply(stop, places) for stop in (save_again, push, pull)}
    print(json.dumps(found))
