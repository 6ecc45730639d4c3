import json
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.reading.tables import json_stream
from tests.reading.files import lines

TURNS = [{"speaker": "Al", "text": "a"}, {"speaker": "Bo", "text": "b"}]


@pytest.mark.parametrize(
    "content",
    [
        lines(*TURNS),
        lines(TURNS),
        lines([TURNS]),
        lines({"turns": TURNS, "speakers": ["Bo", "Al"]}),
        lines({"utterances": ["a", "b"], "speakers": ["Al", "Bo"], "acts": None}),
        lines([["Al", "a"], ["Bo", "b"]]),
        lines({"dialogue": [["Al", "a"], ["Bo", "b"]]}),
        lines({"t1": {"log": TURNS}}),
        lines({"data": TURNS}),
        lines(
            {"messages": [{"author": {"id": 1, "name": who}, "text": text} for who, text in (("Al", "a"), ("Bo", "b"))]}
        ),
        lines(*(turn | {"type": "phone_call", "messages": 2} for turn in TURNS)),
        lines({"conversations": [{"from": "Al", "value": "a"}, {"from": "Bo", "value": "b"}]}),
        json.dumps({"conversations": [{"messages": TURNS}]}, indent=2),
    ],
)
def test_each_layout_gives_the_same_dialogue(said, content):
    assert said(content, ".json") == [[("Al", "a"), ("Bo", "b")]]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.text().filter(str.strip), min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from([json.dumps, lambda records: json.dumps(records, indent=1), lambda records: lines(*records)]),
    st.integers(1, 40),
)
def test_records_survive_any_chunk_boundary(read, dialogues, write, chunk):
    with patch.object(json_stream, "CHUNK_CHARACTERS", chunk):
        conversations = read(write([{"utterances": texts} for texts in dialogues]), ".json")
    assert [conversation["text"] for conversation in conversations] == dialogues


def test_lines_of_lists_are_a_dialogue_each(said):
    assert said(lines(["a", "b"], ["c"]), ".jsonl") == [[("A", "a"), ("B", "b")], [("A", "c")]]


def test_lists_beside_the_turns_are_shared_out_and_other_keys_repeated(read):
    record = {"id": 7, "utterances": ["a", None], "sentiments": ["Positive", "x"], "addressees": ["B", None]}
    (conversation,) = read(lines(record | {"author": "shop", "score": float("nan")}), ".jsonl")
    assert {name: values for name, values in conversation.items() if any(values)} == {
        "dialogue_id": ["7", "7"],
        "turn": [0, 1],
        "row": [0, 1],
        "text": ["a", ""],
        "speaker": ["A", "B"],
        "addressee": ["B", None],
        "label:emotion": ["positive", None],
        "input:sentiments": ["Positive", "x"],
        "input:addressee": ["B", None],
        "input:author": ["shop", "shop"],
    }
    assert conversation["input:score"] == [None, None]


def test_tool_traffic_is_skipped_with_a_notice_but_a_picture_is_a_turn(said, caplog):
    messages = [
        {"role": "user", "content": [{"type": "image_url"}]},
        {"role": "assistant", "content": [{"type": "tool_use"}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "x"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "a"}, "b"]},
    ]
    assert said(lines({"messages": messages}), ".jsonl") == [[("user", ""), ("assistant", "a\nb")]]
    assert "skipped system and tool messages: 2" in caplog.text


def test_a_speaker_called_system_is_kept_outside_chat_messages(said):
    assert said(lines({"speaker": "system", "text": "a"}), ".jsonl") == [[("system", "a")]]


def test_a_label_key_may_first_appear_late(read):
    (conversation,) = read(lines(*[{"text": "a"}] * 1500, {"text": "b", "act": "inform"}), ".jsonl")
    assert conversation["label:act"][-2:] == [None, "inform"]


def test_options_name_keys(read, refusal):
    content = lines({"key": "k", "turns": [{"said": "a", "tag": "Q"}]}, [{"said": "b"}])
    first, second = read(content, ".jsonl", conversation_column="key", text_column="said", act_column="tag")
    assert (first["dialogue_id"][0], first["label:act"], second["text"]) == ("k", ["q"], ["b"])
    assert "--act-column 'tga' is not among" in refusal(content, ".jsonl", text_column="said", act_column="tga")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n\n{"text" "b"}\n', "line 3: not valid JSON"),
        ('[{"text": "a"},\n{"text": "b"}', "line 2: not valid JSON: Expecting value at the end"),
        ('{"text": "\\ud83d"}', "line 1: '\\ud83d' is half of a character"),
        ("[" * 100_000, "nested too deeply"),
        (lines({"utterances": "a"}), "expected a list under 'utterances'"),
        (lines({"utterances": []}), "line 1: the dialogue has no turns"),
        (lines({"utterances": ["a", "b"], "speakers": ["Al"]}), "2 turns but 1 speakers"),
        (lines({"utterances": ["a"], "acts": "inform"}), "'acts' is not a list"),
        (lines({"utterances": ["a"], "messages": TURNS}), "'utterances' or 'messages'"),
        (lines(*[{"id": "x", "utterances": ["a"]}] * 2), "line 2, turn 0: the id 'x' is already used"),
        (lines({"text": "a"}, {"utterances": ["b"]}), "line 2: expected one turn"),
        (lines({"text": {"en": "a"}}), "line 1: expected text"),
        (lines(7), "expected one turn"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_record_is_refused_with_cause_and_place(refusal, content, message):
    assert message in refusal(content, ".jsonl")


def test_an_unrelated_list_is_not_shared_out_even_if_it_fits(read):
    record = {"utterances": ["a", "b"], "tags": ["x", "y"], "participants": ["Bo", "Al"], "timestamps": [1, 2]}
    (conversation,) = read(lines(record | {"moods": ["calm", "sad"]}), ".jsonl", emotion_column="mood")
    assert [conversation[f"input:{name}"][1] for name in ("tags", "participants", "timestamps", "moods")] == [
        ["x", "y"],
        ["Bo", "Al"],
        2,
        "sad",
    ]
    assert conversation["label:emotion"] == ["calm", "sad"]


def test_chat_keys_may_have_capitals(said):
    messages = [{"Role": "System", "Content": "Be kind"}, {"Role": "user", "Content": [{"text": "a"}]}]
    assert said(lines(*messages), ".jsonl") == said(lines({"Messages": messages}), ".jsonl") == [[("user", "a")]]


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": "a?", "completion": "b"},
        {"message": "a?", "bot_response": "b"},
        {"history": [{"user": "a?", "assistant": "b"}]},
        {"chat": [["a?", "b"]]},
        {"prompt": [{"role": "user", "content": "a?"}], "completion": [{"role": "assistant", "content": "b"}]},
        {
            "input": [{"role": "user", "content": "a?"}],
            "output": [{"type": "reasoning"}, {"role": "assistant", "content": "b"}],
        },
        {
            "contents": [
                {"role": "user", "parts": [{"text": "a?"}]},
                {"role": "assistant", "parts": [{"functionCall": {"name": "f"}}]},
                {"role": "assistant", "parts": [{"text": "x", "thought": True}, {"text": "b"}]},
            ]
        },
        {"text": "user: a?\n\nassistant: b"},
    ],
)
def test_each_record_of_a_chatbot_s_log_is_a_conversation(said, record):
    assert said(lines(record, record), ".jsonl") == [[("user", "a?"), ("assistant", "b")]] * 2


def test_dialogues_of_two_turns_are_not_speakers_and_texts(said):
    assert said(lines(["Hi!", "Hello."], ["Hi!", "Yes?"]), ".jsonl")[1] == [("A", "Hi!"), ("B", "Yes?")]


def test_a_name_that_both_sides_carry_is_not_the_speaker(said):
    assert said("name,role,content\nAl,user,a\nAl,assistant,b\n") == [[("user", "a"), ("assistant", "b")]]
