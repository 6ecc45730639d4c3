import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from datasets import Dataset, load_from_disk

from hf_dialog_models.knowledge import Knowledge
from hf_dialog_models.knowledge.generation import CometGenerator
from hf_dialog_models.knowledge.query import AtomicQuery
from hf_dialog_models.knowledge.runner import Runner
from tests.knowledge.tiny import WORDS, write_comet, write_encoder


def spy(monkeypatch, owner, method):
    """The first argument of each call from now on."""
    calls, original = [], getattr(owner, method)

    def recorded(self, first, *rest):
        calls.append(first)
        return original(self, first, *rest)

    monkeypatch.setattr(owner, method, recorded)
    return calls


@pytest.mark.parametrize("source", [AtomicQuery, CometGenerator])
def test_each_normalised_utterance_is_computed_once(sources, monkeypatch, source):
    calls = spy(monkeypatch, source, "react")
    Knowledge(sources).add_to(Dataset.from_dict({"utterances": [["I ’ m late .", "cake"], ["cake", "I'm late."]]}))
    Knowledge(sources).lookup(["cake", "race", "race"])
    assert calls == [["cake", "I'm late."], ["race"]]


def test_a_warm_cache_loads_no_model_even_after_a_move(sources, tmp_path, monkeypatch):
    expected = Knowledge(sources).lookup(WORDS)
    moved = shutil.move(tmp_path / "sources/comet", tmp_path / "moved")
    loads = spy(monkeypatch, Runner, "__init__")
    assert Knowledge(sources, comet=moved).lookup(WORDS) == expected
    assert not loads


def test_the_heads_are_embedded_once(sources, monkeypatch):
    Knowledge({"query": sources["query"]}).lookup(["cake"])
    embedded = spy(monkeypatch, Runner, "batches")
    Knowledge({"query": sources["query"]}).lookup(["race"])
    assert embedded == [["race"]]


def test_an_interrupted_run_resumes(sources, monkeypatch):
    done = []

    def react(self, texts):
        if done == ["a", "b"] and not resumed:
            raise KeyboardInterrupt
        done.extend(texts)
        return [[text, text] for text in texts]

    monkeypatch.setattr("hf_dialog_models.knowledge.lookup.SAVE_EVERY", 2)
    monkeypatch.setattr(AtomicQuery, "react", react)
    dataset, query = Dataset.from_dict({"utterances": [list("abcde")]}), {"query": sources["query"]}
    resumed = False
    with pytest.raises(KeyboardInterrupt):
        Knowledge(query).add_to(dataset)
    resumed = True
    assert Knowledge(query).add_to(dataset)[0]["knowledge"] == [[text, text] for text in "abcde"]
    assert done == list("abcde")


def test_racing_writers_agree(sources, monkeypatch):
    barrier = Barrier(2, timeout=10)

    def react(self, texts):
        writer = barrier.wait()
        return [[f"{writer}", text] for text in texts]

    monkeypatch.setattr(AtomicQuery, "react", react)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: Knowledge({"query": sources["query"]}).lookup(WORDS), range(2))
    assert first == second
    assert [text for _, text in first] == WORDS


def swap_event(sources):
    path = Path(sources["query"]["atomic"])
    path.write_text("".join(reversed(path.read_text().replace("rested", "lazy").splitlines(keepends=True))))


CHANGES = {
    "atomic": swap_event,
    "encoder": lambda sources: write_encoder(sources["query"]["encoder"], seed=1),
    "weights": lambda sources: write_comet(sources["generation"]["model"], seed=1),
    "template": lambda sources: sources["generation"].update(template="{relation} the cake {head}"),
    "beams": lambda sources: sources["generation"].update(num_beams=1),
    "length": lambda sources: sources["generation"].update(max_new_tokens=1),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_cache_is_stale_after_a_change(sources, tmp_path, cache_folder, change):
    texts = ["someone sleeps late", *WORDS]
    Dataset.from_dict({"utterances": [texts]}).save_to_disk(tmp_path / "dataset")  # On disk, `map` caches too.
    before = Knowledge(sources).add_to(load_from_disk(tmp_path / "dataset"))[0]["knowledge"]
    CHANGES[change](sources)
    after = Knowledge(sources).add_to(load_from_disk(tmp_path / "dataset"))[0]["knowledge"]
    shutil.rmtree(cache_folder)
    assert before != after == Knowledge(sources).lookup(texts)


def test_each_dtype_has_its_own_answers(sources, monkeypatch):
    calls = spy(monkeypatch, CometGenerator, "react")
    for dtype in ("float32", "bfloat16", "float32"):
        Knowledge({"generation": sources["generation"] | {"dtype": dtype}}).lookup(["cake"])
    assert len(calls) == 2


def test_utterances_are_not_left_on_disk(sources, cache_folder):
    Knowledge(sources).lookup(["my passphrase is quince"])
    files = [path for path in cache_folder.rglob("*") if path.is_file()]
    assert sorted(path.suffix for path in files) == [".safetensors", ".sqlite", ".sqlite"]
    assert not any(b"quince" in path.read_bytes() for path in files)
