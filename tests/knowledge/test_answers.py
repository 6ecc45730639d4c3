"""Batched answers against one plain library call a text."""

import random

import pytest
import torch
from datasets import Dataset
from sklearn.metrics.pairwise import cosine_similarity
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.knowledge import Knowledge
from hf_dialog_models.knowledge.atomic import join_reactions
from tests.knowledge.tiny import EVENTS, WORDS


@pytest.fixture
def texts():
    rng = random.Random(0)
    return [" ".join(rng.choices(WORDS, k=rng.randint(1, 9))) for _ in range(12)]


def test_an_event_finds_its_own_reactions(sources):
    knowledge = Knowledge({"query": sources["query"]})
    assert knowledge.fields == ["query_xReact", "query_oReact"]
    assert knowledge.lookup(["someone sleeps late", "someone wins the race"]) == [
        ["rested", "none"],
        ["happy, proud", "jealous"],
    ]


def test_query_takes_the_nearest_head_by_cosine(sources, texts):
    extract = pipeline("feature-extraction", model=sources["query"]["encoder"], device="cpu")
    heads = [head.replace("PersonX", "someone").replace("PersonY", "someone") for head in EVENTS]
    vectors = torch.cat([extract(text, return_tensors=True).mean(dim=1) for text in heads + texts])
    nearest = cosine_similarity(vectors[len(EVENTS) :], vectors[: len(EVENTS)]).argmax(axis=1)
    reactions = [[join_reactions(event["xReact"]), join_reactions(event["oReact"])] for event in EVENTS.values()]
    assert len(set(nearest)) > 1
    assert Knowledge({"query": sources["query"]}).lookup(texts) == [reactions[row] for row in nearest]


@pytest.mark.parametrize("beams", [1, 3])
def test_generation_equals_one_prompt_at_a_time(sources, texts, beams):
    settings = sources["generation"] | {"num_beams": beams}
    model = AutoModelForSeq2SeqLM.from_pretrained(settings["model"])
    tokenizer = AutoTokenizer.from_pretrained(settings["model"])

    def generate(prompt):
        inputs = tokenizer(prompt, return_tensors="pt")
        sequences = model.generate(**inputs, num_beams=beams, num_return_sequences=beams, max_new_tokens=2)
        return join_reactions(tokenizer.batch_decode(sequences, skip_special_tokens=True))

    expected = [[generate(f"{text} xReact"), generate(f"{text} oReact")] for text in texts]
    assert any(own != others for own, others in expected)
    assert Knowledge({"generation": settings}).lookup(texts) == expected


def test_fields_keep_their_order_however_the_sources_are_written(sources, texts):
    knowledge = Knowledge(dict(reversed(sources.items())))
    query, generated = (Knowledge({key: sources[key]}).lookup(texts) for key in ("query", "generation"))
    assert knowledge.fields == ["query_xReact", "query_oReact", "generated_xReact", "generated_oReact"]
    assert knowledge.lookup(texts) == [first + second for first, second in zip(query, generated, strict=True)]


def test_odd_utterances_get_an_answer(sources):
    answers = Knowledge(sources).lookup(["", " \n", "{head} {0}", "🎉", "cake " * 20_000, "é" * 999])
    assert [len(answer) for answer in answers] == [4] * 6
    assert all(all(answer) for answer in answers)
    assert Knowledge(sources).lookup([]) == []
    assert Knowledge({}).lookup(["cake"]) == [[]]


def test_add_to_gives_each_turn_its_lookup(sources, texts):
    dialogues = [texts[:1], texts[1:7], texts[4:]]
    knowledge = Knowledge(sources)
    dataset = knowledge.add_to(Dataset.from_dict({"id": ["a", "b", "c"], "utterances": dialogues}))
    assert dataset.to_dict() == {
        "id": ["a", "b", "c"],
        "utterances": dialogues,
        "knowledge": [knowledge.lookup(turns) for turns in dialogues],
    }
    with pytest.raises(InputError, match="'utterances'"):
        knowledge.add_to(dataset.remove_columns("utterances"))
