"""Checking sources, recording them, and finding them again."""

import json
import shutil
from pathlib import Path

import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.knowledge import Knowledge
from tests.knowledge.tiny import WORDS, write_comet, write_encoder


def refusal(sources, **paths):
    with pytest.raises(InputError) as caught:
        Knowledge(sources, **paths).lookup(["cake"])
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ("atomic.tsv", "knowledge: expected a mapping"),
        ({"qeury": {}}, "knowledge: unknown key 'qeury'; the keys are query, generation"),
        ({"query": None}, "knowledge.query: expected a mapping"),
        ({"query": {}}, "knowledge.query: 'atomic' is required"),
        ({"generation": {"model": "m", "beams": 3}}, "knowledge.generation: unknown key 'beams'"),
        ({"generation": {"model": "m", "num_beams": "3"}}, "num_beams: expected int"),
        ({"generation": {"model": "m", "num_beams": True}}, "num_beams: expected int"),
        ({"generation": {"model": "m", "max_new_tokens": 0}}, "at least 1"),
        ({"generation": {"model": "m", "dtype": "int8"}}, "dtype: 'int8' is not one of"),
    ],
)
def test_bad_settings_are_named(sources, message):
    assert message in refusal(sources)


@pytest.mark.parametrize("template", ["{head}", "{head} {relation} {tail}", "{head {relation}", "{} {}"])
def test_a_template_needs_exactly_its_two_slots(sources, template):
    assert "generation.template" in refusal({"generation": sources["generation"] | {"template": template}})


def test_a_model_without_a_saved_template_needs_one(tmp_path):
    assert "records no prompt" in refusal({"generation": {"model": write_comet(tmp_path / "bare", template=None)}})


def test_a_path_for_an_unused_source_is_refused(sources):
    assert "no generation source" in refusal({"query": sources["query"]}, comet=sources["generation"]["model"])


def test_a_record_works_elsewhere_once_told_where_the_files_are(sources, tmp_path, cache_folder):
    knowledge = Knowledge(sources)
    expected, recorded = knowledge.lookup(WORDS), json.loads(json.dumps(knowledge.record()))
    assert Knowledge(recorded).record() == recorded
    shutil.rmtree(cache_folder)
    atomic = shutil.move(sources["query"]["atomic"], tmp_path / "moved.tsv")
    comet = shutil.move(sources["generation"]["model"], tmp_path / "moved")
    (comet / "eval_results.json").write_text("{}")

    assert "atomic.tsv' is missing: give its path with --atomic" in refusal(recorded)
    assert "--comet" in refusal(recorded, atomic=atomic)
    assert Knowledge(recorded, atomic=atomic, comet=comet).lookup(WORDS) == expected


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        ("atomic.tsv", "ATOMIC file"),
        ("encoder/model.safetensors", "sentence encoder"),
        ("comet/model.safetensors", "COMET model"),
        ("comet/tokenizer.json", "COMET model"),
        ("comet/generation_config.json", "COMET model"),
    ],
)
def test_a_record_refuses_changed_files(sources, tmp_path, name, subject):
    recorded = Knowledge(sources).record()
    with (tmp_path / "sources" / name).open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match=f"The {subject} .* differs"):
        Knowledge(recorded)


def test_a_path_under_the_data_folder_is_recorded_as_typed(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DIALOG_DATA", str(tmp_path))
    recorded = Knowledge({"query": sources["query"] | {"atomic": "sources/atomic.tsv"}}).record()
    assert recorded["query"]["atomic"] == "sources/atomic.tsv"


def test_a_hub_model_is_pinned_to_its_commit(sources, tmp_path, monkeypatch):
    commits = ["first"]

    def snapshot_download(name, revision, allow_patterns):
        if name != "example/comet":
            raise LocalEntryNotFoundError("Not there.\nAt all.")
        return tmp_path / (revision or commits[-1])

    monkeypatch.setattr("hf_dialog_models.knowledge.files.snapshot_download", snapshot_download)
    write_comet(tmp_path / "first")
    recorded = Knowledge({"generation": {"model": "example/comet"}}).record()
    commits.append(write_comet(tmp_path / "second", seed=1))
    assert Knowledge(recorded).record() == recorded
    assert str(tmp_path) not in json.dumps(recorded)
    assert "neither a folder nor a Hub model" in refusal(recorded, comet="example/gone")


def test_unusable_models_are_refused(sources, tmp_path):
    encoder = {"model": write_encoder(tmp_path / "encoder"), "template": "{head} {relation}"}
    assert "AutoModelForSeq2SeqLM cannot load it" in refusal({"generation": encoder})

    weights = Path(sources["generation"]["model"], "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:100])
    assert "cannot load it" in refusal(sources)
    weights.rename(weights.with_name("pytorch_model.bin"))
    assert "has no model*.safetensors" in refusal(sources)
