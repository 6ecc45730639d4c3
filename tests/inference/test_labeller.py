import pyarrow as pa
import pytest
import torch

from hf_dialog_models.core.records import from_records
from hf_dialog_models.core.turns import take_conversations
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.labeller import Labeller
from hf_dialog_models.inference.loading import load_labeller
from hf_dialog_models.inference.predictor import Predictor
from tests.tiny import EMOTIONS, WINDOW, make_dialogues, tiny_model

TABLE = from_records([*make_dialogues(30), {"utterances": ["so", "\u2003\n", "so " * WINDOW]}], ["act"])
DISTINCT = len(set(TABLE["text"].to_pylist()))


def predictor(kind, **settings):
    return Predictor(*tiny_model(kind, **settings))


def assert_close(found, expected):
    assert found.to_pylist() == [pytest.approx(turn, abs=1e-5) for turn in expected.to_pylist()]


def test_the_same_table_comes_back_with_the_answers():
    labelled = Labeller(predictor("mirer"), predictor("ceicg"))(TABLE, all_scores=True)
    assert labelled.select(TABLE.column_names).drop_columns("addressee") == TABLE.drop_columns("addressee")
    added = labelled.column_names[TABLE.num_columns :]
    assert " ".join(added) == (
        "act act_score act_scores emotion emotion_score emotion_scores negativity "
        "next_emotion next_emotion_score next_emotion_scores next_negativity truncated"
    )
    assert labelled["emotion_scores"].type == pa.struct(dict.fromkeys(EMOTIONS, pa.float64()))
    *_, first, blank, long = labelled.to_pylist()
    assert [blank[name] for name in added] == [None] * (len(added) - 1) + [False]
    assert long["truncated"]
    for prefix in ("", "next_"):
        scores = first[f"{prefix}emotion_scores"]
        assert first[f"{prefix}negativity"] == pytest.approx(scores["anger"], abs=1e-6)
        assert first[f"{prefix}emotion_score"] == scores[first[f"{prefix}emotion"]] == max(scores.values())


@pytest.mark.parametrize("settings", [{}, {"token_window": 4}], ids=str)
def test_a_turn_s_scores_do_not_depend_on_its_batch(settings):
    label = Labeller(predictor("mirer", **settings), predictor("ceicg", use_addressee=True, **settings))
    assert_close(label(TABLE), pa.concat_tables(label(take_conversations(TABLE, [one])) for one in range(31)))


@pytest.mark.parametrize("folders", ["checkpoints", "exports"])
def test_two_models_on_one_encoder_read_each_distinct_text_once(folders, request, encoded):
    tagger, forecaster = map(str, request.getfixturevalue(folders).values())
    label = load_labeller(tagger, forecaster)
    assert len({id(each.model.base_model.encoder) for each in label.predictors}) == 1
    both = label(TABLE)
    assert len(encoded) == DISTINCT < len(TABLE)
    alone = load_labeller(forecaster)(TABLE)
    assert_close(both.select(alone.column_names), alone)


@pytest.mark.parametrize("more_words", [[], ["very very"]])
def test_a_tokenizer_is_shared_only_if_its_files_are_equal(more_words, checkpoints, tmp_path):
    model, processor = tiny_model("ceicg")
    processor.tokenizer.add_tokens(more_words)
    model.save_checkpoint(tmp_path, processor)
    known = load_model(str(checkpoints["mirer"]))[1].tokenizer
    found = load_model(str(tmp_path), known)[1]
    assert (found.tokenizer is known) == (not more_words)
    assert (found.tokenizer.get_vocab(), found.to_dict()) == (processor.tokenizer.get_vocab(), processor.to_dict())


DIFFERENCES = {
    "one weight": lambda other: other.model.turn_encoder.word_vectors.weight.data[-1, -1].add_(1e-3),
    "max_length": lambda other: setattr(other.processor, "max_length", 8),
    "text rules": lambda other: other.processor.text_rules.pop(),
    "vocabulary": lambda other: other.processor.tokenizer.add_tokens(["very very"]),
    "architecture": lambda other: setattr(other.model.config.encoder_config, "layer_norm_eps", 0.1),
}


@pytest.mark.parametrize("difference", DIFFERENCES)
def test_encoders_that_differ_are_not_shared(difference):
    other = predictor("ceicg")
    DIFFERENCES[difference](other)
    assert len(Labeller(predictor("mirer"), other).encoders) == 2


def test_an_encoder_that_has_been_trained_since_is_no_longer_shared():
    tagger, forecaster = predictor("mirer"), predictor("ceicg")
    assert len(Labeller(tagger, forecaster).encoders) == 1
    tagger.model(**tagger.processor(make_dialogues(1)[0], return_tensors="pt")).loss.backward()
    torch.optim.SGD(tagger.model.parameters(), 0.1).step()
    assert len(Labeller(tagger, forecaster).encoders) == 2
