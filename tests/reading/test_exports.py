"""Other versions and options of the exports in `cases/`."""

import json
from pathlib import Path

import pytest

from tests.reading.files import lines, zipped

CASES = Path(__file__).parent / "cases"
WORDS = [("Hello", 1, 0), ("there.", 1, 1), ("Yes?", 1, 2), ("No.", 2, 3)]
PHRASES = [("No.", 2, 3), ("Hello there. Yes?", 1, 0)]


def case(name):
    return json.loads((CASES / name).read_bytes())


@pytest.mark.parametrize(
    "result",
    [
        {
            "results": {
                "channels": [
                    {
                        "alternatives": [
                            {"words": [{"punctuated_word": w, "speaker": s, "start": t, "end": t} for w, s, t in WORDS]}
                        ]
                    }
                ]
            }
        },
        {
            "audio_url": "a",
            "utterances": None,
            "words": [{"text": w, "speaker": s, "start": t, "end": t} for w, s, t in WORDS],
        },
        {
            "language_code": "en",
            "words": [
                {"text": text, "type": "word", "speaker_id": s, "start": t, "end": t}
                for w, s, t in WORDS
                for text in (w, " ")
            ],
        },
        {
            "results": [
                {
                    "alternatives": [
                        {
                            "words": [
                                {"word": w, "startTime": f"{t}s", "endTime": f"{t}.5s"}
                                | ({"speakerTag": s} if last else {})
                                for w, s, t in WORDS
                            ]
                        }
                    ]
                }
                for last in (False, True)
            ]
        },
        {
            "results": {
                "transcripts": [],
                "items": [
                    {"alternatives": [{"content": w}], "speaker_label": s, "start_time": str(t), "end_time": str(t)}
                    for w, s, t in WORDS
                ],
            }
        },
        {
            "recognizedPhrases": [
                {"nBest": [{"display": w}], "channel": s, "offsetInTicks": t * 10**7, "durationInTicks": 1}
                for w, s, t in PHRASES
            ]
        },
        {
            "transcription": [
                {"text": w, "speaker": s, "offsets": {"from": t * 1000, "to": t * 1000}} for w, s, t in PHRASES
            ]
        },
    ],
    ids=["Deepgram", "AssemblyAI", "ElevenLabs", "Google", "Amazon", "Azure", "whisper.cpp"],
)
def test_a_recogniser_s_pieces_become_turns(read, result):
    first, second = read(lines(result, result), ".jsonl")
    assert (first["speaker"], first["text"], second["text"]) == (["1", "2"], *[["Hello there. Yes?", "No."]] * 2)


def test_messenger_s_files_join_and_the_rest_of_the_download_is_left(said, caplog):
    chat, folder = case("messenger-message_1.json"), "your_facebook_activity/messages/inbox/a_1"
    parts = {f"{folder}/message_{n + 1}.json": chat | {"messages": chat["messages"][2 * n : 2 * n + 2]} for n in (0, 1)}
    download = zipped(parts | {"personal_information/profile.json": {"name": "Al"}})
    assert said(download, ".zip") == said(CASES / "messenger-message_1.json")
    assert "skipped as the rest of an export: personal_information/profile.json" in caplog.text


def test_messenger_s_encrypted_chats_are_not_mangled_or_mended(said):
    messages = [
        {"senderName": "Zoé", "text": text, "timestamp": 1741080000000, "isUnsent": not at}
        for at, text in enumerate(["Unsent", "café 👍"])
    ]
    assert said(lines({"participants": ["Zoé"], "threadName": "a", "messages": messages}), ".json") == [
        [("Zoé", ""), ("Zoé", "café 👍")]
    ]


@pytest.mark.parametrize(
    ("name", "inside", "beside"),
    [
        ("chatgpt-conversations.json", "conversations-000.json", "user.json"),
        ("claude-conversations.json", "conversations.json", "users.json"),
        ("whatsapp-iphone-marks.txt", "_chat.txt", "00000003-PHOTO.jpg"),
        ("whatsapp-spanish.txt", "Chat de WhatsApp con Al.txt", "IMG-20250304-WA0001.jpg"),
    ],
)
def test_an_export_s_other_files_are_left_and_its_neighbours_read(said, name, inside, beside):
    files = {f"a/{inside}": (CASES / name).read_bytes(), f"a/{beside}": "{}", "a/prices.csv": "x", "b.csv": "text\nb"}
    assert said(zipped(files), ".zip") == [*said(CASES / name), [("A", "b")]]


def test_a_whole_telegram_account_has_a_conversation_a_chat(said):
    chat = case("telegram-result.json")
    account = {"chats": {"list": [chat, {"id": 1, "messages": []}]}, "left_chats": {"list": [chat | {"id": 2}]}}
    assert said(lines(account), ".json") == said(CASES / "telegram-result.json") * 2


def test_zendesk_s_tickets_name_people_and_roles_and_leave_out_notes(read):
    comments = case("zendesk-comments.json")["comments"]
    note = comments[1] | {"public": False}
    ticket = {"id": 7, "requester": {"id": 40011, "name": "Al", "role": "end-user"}, "comments": [*comments, note]}
    (turns,) = read(lines(ticket), ".jsonl")
    assert (turns["dialogue_id"][0], turns["speaker"]) == ("7", ["Al", "50027", "Al"])
    assert turns["role"] == ["customer", "agent", "customer"]


def test_a_list_of_intercom_s_conversations_has_roles_and_times(read):
    chat = case("intercom-conversation.json")
    _, turns = read(lines({"type": "conversation.list", "conversations": [chat, chat | {"id": "2"}]}), ".json")
    assert turns["role"] == ["customer", "agent", "customer"]
    assert [time.minute for time in turns["time"]] == [20, 22, 23]


def test_one_day_of_slack_names_people_by_their_profiles(said):
    message = {"type": "message", "ts": "1741080000.1", "user": "U1", "user_profile": {"real_name": "Al"}}
    day = [message | {"text": "<!here> see <https://example.org|this> in <#C1|lunch> &lt;3"}]
    assert said(lines(day), ".json") == [[("Al", "@here see this in #lunch <3")]]


def zendesk_comment(author, body, public=True):
    return {"author_id": author, "body": body, "html_body": body, "audit_id": 1, "public": public}


def teams_message(minute, name, content, kind="message"):
    body, sender = {"contentType": "html", "content": content}, {"user": {"displayName": name}}
    when = f"2026-03-02T09:0{minute}:00Z"
    return {"id": minute, "chatId": "c", "messageType": kind, "createdDateTime": when, "from": sender, "body": body}


@pytest.mark.parametrize(
    ("export", "turns"),
    [
        ([zendesk_comment(1, "Help"), zendesk_comment(2, "Rude", False)], [("1", None, "Help")]),
        ({"comments": [{"author_id": 1, "body": "Help", "html_body": "", "attachments": []}]}, [("1", None, "Help")]),
        (
            {"tickets": [{"id": 7, "requester_id": 1, "description": "Help", "via": {"channel": "web"}}]},
            [("1", "customer", "Help")],
        ),
        (
            {
                "type": "conversation",
                "assignee": {"id": "2", "name": "Bo"},
                "conversation_message": {"body": "<p>Hi</p>\n\n<p>Al</p>", "author": {"type": "admin", "id": "2"}},
                "conversation_parts": {
                    "conversation_parts": [{"body": "Gone", "redacted": True, "author": {"type": "user", "id": "1"}}]
                },
            },
            [("Bo", "agent", "Hi\nAl"), ("1", "customer", "")],
        ),
        (
            {
                "value": [
                    teams_message(3, None, "<systemEventMessage/>", "systemEventMessage"),
                    teams_message(2, "Bo", "<p>Yes &amp; no</p>"),
                    teams_message(1, "Al", "<at id='0'>Bo</at>?"),
                ]
            },
            [("Al", None, "Bo?"), ("Bo", None, "Yes & no")],
        ),
        (
            {
                "Participants": [{"ParticipantId": "C1", "ParticipantRole": "CUSTOMER"}],
                "Transcript": [
                    {"ParticipantId": "C1", "Type": "EVENT"},
                    {"ParticipantId": "C1", "Content": "Hi"},
                    {"ParticipantId": "x", "DisplayName": "Bo", "ParticipantRole": "AGENT", "Content": "Yes"},
                ],
            },
            [("C1", "customer", "Hi"), ("Bo", "agent", "Yes")],
        ),
        (
            {
                "ok": True,
                "messages": [
                    {"type": "message", "user": "U1", "text": "A &amp; B", "ts": "1772442002.1"},
                    {"type": "message", "user": "U1", "subtype": "channel_join", "text": "in", "ts": "1772442001.1"},
                ],
            },
            [("U1", None, "A & B")],
        ),
        (
            {
                "messages": [
                    {"sender_name": "Al", "timestamp_ms": 1772442002000, "content": "Al joined.", "users": [{}]},
                    {"sender_name": "Al", "timestamp_ms": 1772442001000, "content": "caf\u00c3\u00a9"},
                ]
            },
            [("Al", None, "café")],
        ),
        (
            {
                "type": "personal_chat",
                "messages": [{"type": "message", "date_unixtime": "1", "from": "Al", "text": ["a"]}],
            },
            [("Al", None, "a")],
        ),
        (
            {"monologues": [{"speaker": 0, "elements": [{"value": "Hi", "ts": 0, "end_ts": 1}, {"value": "."}]}]},
            [("0", None, "Hi.")],
        ),
    ],
)
def test_an_api_s_answer_reads_as_its_export_does(read, export, turns):
    (found,) = read(json.dumps(export), ".json")
    assert list(zip(found["speaker"], found["role"], found["text"], strict=True)) == turns
