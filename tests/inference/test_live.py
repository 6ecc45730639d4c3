from unittest.mock import Mock

import pytest
from transformers import pipeline

from hf_dialog_models import DialogueClassificationPipeline, InputError, Knowledge, LiveConversation
from hf_dialog_models.inference.onnx.export import export
from tests.knowledge.tiny import write_sources
from tests.tiny import WINDOW, make_dialogues, tiny_model

TASKS = {"mirer": "dialogue-classification", "ceicg": "emotion-inference"}
TURNS = [
    {"speaker": speaker, "text": text}
    for dialogue in make_dialogues(4)
    for speaker, text in zip(dialogue["speakers"], dialogue["utterances"], strict=True)
]
TURNS[2]["addressee"], TURNS[7]["addressee"] = "Cy", "Ana"
TURNS[4]["text"], TURNS[8]["text"] = " ", "very " * WINDOW

pytestmark = pytest.mark.filterwarnings("ignore:Only the start of")


def load(folders):
    return [pipeline(task, model=str(folders[kind]), device="cpu") for kind, task in TASKS.items()]


@pytest.fixture(scope="module")
def pipelines(checkpoints):
    return load(checkpoints)


def assert_agrees(pipelines, history):
    conversation = LiveConversation(*pipelines, history=history)
    for end, turn in enumerate(TURNS, 1):
        expected = {key: value for read in pipelines for key, value in read(TURNS[:end][-history:])[-1].items()}
        found = conversation.add(**turn)
        assert found.pop("knowledge", None) == expected.pop("knowledge", None)
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("history", [1, 4, 100])
@pytest.mark.parametrize("folders", ["checkpoints", "exports"])
def test_answers_equal_the_pipelines_on_the_recent_history(folders, history, request):
    assert_agrees(load(request.getfixturevalue(folders)), history)


def test_knowledge_is_looked_up_once_a_turn(tmp_path):
    model, processor = tiny_model("ceicg", knowledge=Knowledge(write_sources(tmp_path)).record())
    model.save_checkpoint(tmp_path / "torch", processor)
    export(model, processor, tmp_path / "onnx")
    for folder in ("torch", "onnx"):
        places = {"atomic": tmp_path / "atomic.tsv", "comet": tmp_path / "comet"}
        forecast = pipeline(TASKS["ceicg"], model=str(tmp_path / folder), return_knowledge=True, device="cpu", **places)
        assert_agrees([forecast], 4)
        forecast.predictor.knowledge.lookup = lookup = Mock(wraps=forecast.predictor.knowledge.lookup)
        conversation = LiveConversation(forecast)
        for turn in TURNS:
            conversation.add(**turn)
        assert [call.args[0] for call in lookup.call_args_list] == [[turn["text"]] for turn in TURNS]


def test_each_turn_is_encoded_once_and_forgotten_in_time(pipelines, encoded):
    conversation = LiveConversation(*pipelines, history=2)
    for turn in TURNS:
        conversation.add(**turn)
    conversation.add("the last word", "Ana")
    assert len(encoded) == len(TURNS) + 1
    assert b"the last word" in conversation.save()
    conversation.add("so", "Bo"), conversation.add("so", "Ana")
    assert b"the last word" not in conversation.save()


@pytest.mark.parametrize("history", [1, 4])
def test_a_conversation_restored_before_every_turn_goes_on_as_before(pipelines, history, encoded):
    steady = LiveConversation(*pipelines, history=history)
    saved = steady.save()
    for turn in TURNS:
        restored = LiveConversation.restore(saved, *pipelines)
        assert restored.add(turn["text"]) == steady.add(turn["text"])
        saved = restored.save()
    assert len(encoded) == 2 * len(TURNS)


def test_a_conversation_restored_to_another_model_is_read_again(pipelines):
    model, processor = tiny_model("mirer")
    model.turn_encoder.word_vectors.weight.data[5:].neg_()
    other, chat = DialogueClassificationPipeline(model, processor=processor), LiveConversation(*pipelines)
    for turn in TURNS[:3]:
        chat.add(**turn)
    assert LiveConversation.restore(chat.save(), other).add(**TURNS[3]) == pytest.approx(other(TURNS[:4])[-1])


def test_damaged_bytes_are_refused(pipelines):
    chat = LiveConversation(*pipelines)
    chat.add("it is")
    for damaged in (b"", b"hello", "text", *(chat.save()[:end] for end in range(0, len(chat.save()) - 8, 8))):
        with pytest.raises(InputError, match="not a saved conversation"):
            LiveConversation.restore(damaged, *pipelines)


def test_unnamed_speakers_alternate(pipelines):
    texts, conversation = [turn["text"] for turn in TURNS[:4]], LiveConversation(pipelines[1])
    expected = pipelines[1](texts)
    expected[0]["addressee"] = None  # Live, nobody else has spoken yet.
    assert [conversation.add(text) for text in texts] == list(map(pytest.approx, expected))


def test_the_pipelines_top_k_applies(checkpoints):
    read = pipeline(TASKS["mirer"], model=str(checkpoints["mirer"]), top_k=2)
    assert len(LiveConversation(read).add("it is")["act_scores"]) == 2


def test_a_refused_or_failed_turn_changes_nothing(pipelines):
    disturbed, calm = LiveConversation(*pipelines, history=3), LiveConversation(*pipelines, history=3)
    for number, turn in enumerate(TURNS[:5]):
        with pytest.raises(InputError, match=f"^turn {number}: expected text, found NoneType"):
            disturbed.add(None, "Di")
        with pytest.raises(InputError, match=f"^turn {number}: 100,001 characters"):
            disturbed.add("a" * 100_001, "Di")
        with pytest.raises(InputError, match=f"^turn {number}, speaker: .*surrogate"):
            disturbed.add("it is", "\ud83d")
        with pytest.MonkeyPatch.context() as patch, pytest.raises(MemoryError):
            patch.setattr(pipelines[1].predictor, "answer", Mock(side_effect=MemoryError))
            disturbed.add("it is awful", "Di")
        assert disturbed.add(**turn) == calm.add(**turn)
        with pytest.raises(InputError, match="name the speaker of every turn, or of none"):
            disturbed.add("it is awful")


def test_bad_arguments_are_refused(pipelines):
    for arguments in ([], ["mirer"]):
        with pytest.raises(InputError, match="give a dialogue-classification pipeline"):
            LiveConversation(*arguments)
    with pytest.raises(InputError, match="two of the models give 'act'"):
        LiveConversation(pipelines[0], pipelines[0])
    with pytest.raises(InputError, match="history must be a positive"):
        LiveConversation(*pipelines, history=0)
