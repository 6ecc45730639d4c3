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
