"""Files that tell who speaks in other ways than by a speaker column."""

import pytest

from tests.reading.files import lines

MESSAGES = [
    ("system", {"content": "Be brief"}),
    ("human", {"content": "Hi", "name": None}),
    ("human", {"content": "Anyone?"}),
    ("ai", {"content": "", "tool_calls": [{"name": "look_up"}]}),
    ("tool", {"content": "42", "name": "look_up"}),
    ("ai", {"content": [{"type": "text", "text": "Yes"}], "tool_calls": []}),
]
CLASSES = {"system": "SystemMessage", "human": "HumanMessage", "ai": "AIMessageChunk", "tool": "ToolMessage"}


@pytest.mark.parametrize(
    "save",
    [
        lambda kind, fields: {"type": kind} | fields,
        lambda kind, fields: {"type": kind, "data": fields},
        lambda kind, fields: {"lc": 1, "type": "constructor", "id": ["langchain", CLASSES[kind]], "kwargs": fields},
    ],
)
def test_langchain_s_messages_speak_by_their_type(said, save):
    messages = [save(*message) for message in MESSAGES]
    expected = [[("human", "Hi"), ("human", "Anyone?"), ("ai", "Yes")]]
    assert said(lines({"messages": messages}), ".jsonl") == said(lines(*messages), ".jsonl") == expected


@pytest.mark.parametrize(
    ("column", "cells", "speakers"),
    [
        ("type", "user user bot", "user user bot"),
        ("type", "text text image", "A B A"),
        ("source", "support support support", "A B A"),
        ("is_user", "true true false", "customer customer agent"),
        ("user_id", "u1 u1 u2", "u1 u1 u2"),
        ("user_id", "u1 u1 u1", "A B A"),
    ],
)
def test_a_vague_column_speaks_only_if_its_values_fit(read, column, cells, speakers):
    (turns,) = read(f"chat,{column},text\n" + "".join(f"1,{cell},Hi\n" for cell in cells.split()))
    assert turns["speaker"] == speakers.split()


def test_a_customer_s_id_on_each_row_is_no_speaker(said):
    assert said("chat,user_id,text\n1,u1,a\n1,u1,b\n2,u2,c\n") == [[("A", "a"), ("B", "b")], [("A", "c")]]


def test_a_header_may_be_in_another_language(said):
    assert said("Absender;Nachricht\nJörg;Hallo\n") == [[("Jörg", "Hallo")]]


def test_an_instruction_is_the_prompt_even_beside_an_input(said):
    log = lines({"instruction": "Greet me", "input": "", "output": "Hi"})
    assert said(log, ".jsonl") == [[("user", "Greet me"), ("assistant", "Hi")]]
