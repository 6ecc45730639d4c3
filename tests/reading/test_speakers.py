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


def test_direct_messages_are_a_conversation_a_pair(said):
    log = [("+1555", "+1999", "Thanks", 33), ("+1999", "+1555", "Sent", 32), ("+1556", "+1999", "STOP", 31)]
    expected = [[("+1999", "Sent"), ("+1555", "Thanks")], [("+1556", "STOP")]]
    assert (
        said("From,To,Body,SentDate\n" + "".join("{},{},{},2024-01-15T10:{}:00Z\n".format(*row) for row in log))
        == expected
    )
    page = [
        {"account_sid": "AC1", "direction": "inbound", "from": sender, "to": to, "body": text}
        | {"date_sent": f"Mon, 15 Jan 2024 10:{minute}:00 +0000"}
        for sender, to, text, minute in log
    ]
    assert said(lines({"messages": page}), ".json") == expected
    assert len(said("Sender,Recipient,Text\nAna,Bo,a\nCy,Bo,b\nBo,Ana,c\n")) == 2
    assert len(said("From,To,Text\nAna,Everyone,a\nCy,Everyone,b\nBo,Ana,c\n")) == 1


@pytest.mark.parametrize(
    "response",
    [
        "Hello",
        {"choices": [{"message": {"role": "assistant", "content": "Hello"}}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Hello"}]},
        {
            "text": {"format": {}},
            "output": [{"type": "reasoning"}, {"type": "message", "content": [{"text": "Hello"}]}],
        },
    ],
)
def test_a_response_beside_the_messages_is_the_last_turn_once(said, response):
    asked, answered = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}
    log = lines(*({"messages": messages, "response": response} for messages in ([asked], [asked, answered])))
    assert said(log, ".jsonl") == [[("user", "Hi"), ("assistant", "Hello")]] * 2


def test_the_system_has_no_turns_unless_it_is_the_one_who_answers(said, refusal):
    expected, table = [[("Ana", "a"), ("Bo", "b")]], "sender,text\nSystem,Ana joined\nAna,a\nBo,b\n"
    assert said(table) == said("System: Ana joined\nAna: a\nBo: b\n", ".txt") == expected
    assert said("sender,sender_type,text\n,system,Ana joined\nAna,visitor,a\nBo,agent,b\n") == expected
    assert len(said(table, agents=["System"])[0]) == 3
    assert said("chat,speaker,text\n1,Ana,a\n1,SYSTEM,b\n2,Cy,c\n") == [[("Ana", "a"), ("SYSTEM", "b")], [("Cy", "c")]]
    record = {"id": 1, "utterances": ["Ana joined", "a", "b"], "speakers": ["System", "Ana", "Bo"]}
    assert "already used" in refusal(lines(record, record), ".jsonl")


def test_zendesk_chat_s_events_are_no_turns(read):
    history = [
        {"type": "chat.memberjoin", "name": "Ana"},
        {"type": "chat.msg", "name": "Ana", "sender_type": "Visitor", "msg": "Hi"},
        {"type": "chat.memberleave", "name": "Ana"},
    ]
    offline = {"id": "2", "type": "offline_msg", "visitor": {"name": "Cy"}, "message": "Call me"}
    chats = read(lines({"chats": [{"id": "1", "history": history}, offline]}), ".json")
    assert [(chat["text"], chat["role"]) for chat in chats] == [(["Hi"], ["customer"]), (["Call me"], ["customer"])]


def test_customer_and_agent_columns_are_an_exchange_unless_they_hold_names(said, refusal):
    assert said("id,Customer,Agent\n1,It broke,Sorry\n") == [[("customer", "It broke"), ("agent", "Sorry")]]
    assert said("customer,agent,comment\nAna Lee,bo7,It broke\n") == [[("A", "It broke")]]
    assert "no text column" in refusal("customer,agent,notes\nAna Lee,Bo,It broke\n")


def test_discord_s_plain_text(said):
    rule = "=" * 62
    text = (
        f"{rule}\nGuild: Shop\nChannel: help\n{rule}\n\n[1/15/2024 10:29 AM] Ana\nJoined the server.\n\n"
        "[1/15/2024 10:30 AM] Ana (pinned)\nOrder: 7\nis late\n\n{Reactions}\nsad (2)\n\n"
        f"[1/15/2024 10:31 AM] bo\n\n{{Attachments}}\nmap.png\n\n{rule}\nExported 3 message(s)\n{rule}\n"
    )
    assert said(text, ".txt") == [[("Ana", "Order: 7\nis late"), ("bo", "")]]
