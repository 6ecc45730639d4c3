import json
import runpy
from pathlib import Path

import pytest
from transformers import AutoModelForSeq2SeqLM

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.knowledge import Knowledge
from hf_dialog_models.training.comet import CometArguments, split_examples
from tests.knowledge.tiny import EVENTS, TRIPLES, write_atomic, write_comet

SCRIPT = Path(__file__).parents[2] / "scripts/train_comet.py"


@pytest.fixture
def atomic(tmp_path):
    return write_atomic(tmp_path / "atomic.tsv")


@pytest.mark.parametrize("seed", range(3))
def test_validation_holds_out_whole_events(atomic, seed):
    splits = split_examples(CometArguments(atomic, template="{head}|{relation}", validation_heads=1), seed)
    train, validation = ({prompt.split("|")[0] for prompt in split["prompt"]} for split in splits)
    assert len(validation) == 1
    assert train == EVENTS.keys() - validation
    assert sum(map(len, splits)) == len(TRIPLES)


@pytest.mark.parametrize("setting", [{"validation_heads": 0}, {"validation_heads": 4}, {"template": "{head}"}])
def test_bad_arguments_are_named(atomic, setting):
    with pytest.raises(InputError, match=f"--{next(iter(setting))}"):
        split_examples(CometArguments(atomic, **setting), seed=0)


def test_the_script_trains_a_comet_that_knows_its_template(atomic, tmp_path, monkeypatch):
    base, output, template = write_comet(tmp_path / "base", template=None), tmp_path / "comet", "{relation} {head}"
    model = AutoModelForSeq2SeqLM.from_pretrained(base, dropout_rate=0.0, initializer_factor=1.0)
    AutoModelForSeq2SeqLM.from_config(model.config).save_pretrained(base)  # At the usual scale it learns quickly.
    options = {"atomic": atomic, "base_model": base, "output_dir": output, "template": template}
    options |= {"validation_heads": 1, "max_steps": 60, "learning_rate": 0.02, "seed": 0, "use_cpu": True}
    monkeypatch.setattr("sys.argv", [str(SCRIPT), *(f"--{name}={value}" for name, value in options.items())])
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    runpy.run_path(str(SCRIPT), run_name="__main__")

    knowledge = Knowledge({"generation": {"model": str(output), "num_beams": 1}})
    assert knowledge.record()["generation"]["template"] == template
    assert json.loads((output / "eval_results.json").read_text())["eval_loss"] > 0
    assert not list(output.glob("*.bin"))
    answers = knowledge.lookup(list(EVENTS))
    learnt = [own in event["xReact"] for (own, _), event in zip(answers, EVENTS.values(), strict=True)]
    assert sum(learnt) == len(EVENTS) - 1
