import pytest


@pytest.mark.parametrize(
    ("line", "speaker"),
    [
        ("Al:Hi", "Al"),
        ("Speaker 1: Hi", "Speaker 1"),
        ("Customer service agent: Hi", "Customer service agent"),
        ("Dr. Al Bee (he/him): Hi", "Dr. Al Bee (he/him)"),
        ("**Al:** Hi", "Al"),
        ("[00:01:02] Al: Hi", "Al"),
        ("Al (9:15 AM): Hi", "Al"),
        ("\x1b[32mAl:\x1b[0m Hi", "Al"),
    ],
)
def test_a_name_and_a_colon_start_a_turn(said, line, speaker):
    assert said(f"Bo: So?\n{line}\n", ".txt") == [[("Bo", "So?"), (speaker, "Hi")]]


@pytest.mark.parametrize(
    "line", ["https://example.com", "At 9:15 then", "Here is the thing: no", "Fine :)", "  Item: 1"]
)
def test_other_lines_continue_it(said, line):
    assert said(f"Bo: So?\n{line}\n", ".txt") == [[("Bo", f"So?\n{line.strip()}")]]


def test_a_heading_is_skipped_with_a_notice_and_an_empty_turn_is_kept(said, caplog):
    assert said("Weekly call\nDate: 2 March\n\nAl:\n\nBo:\nHi\n", ".txt") == [[("Al", ""), ("Bo", "Hi")]]
    assert "skipped lines above the first turn: 2" in caplog.text


def test_prose_is_not_a_transcript(refusal):
    assert "no line reads like 'Name: text'" in refusal("It was a dark night.\n", ".txt")


@pytest.mark.parametrize(
    "stamp",
    [
        "3/2/26, 9:15\u202fPM",
        "02/03/2026 21:15",
        "02.03.26, 21.15.07",
        "2026-03-02, 9:15 p. m.",
        "2026. 3. 2. 오후 9:15",
        "2026年3月2日 21:15",
        "2 Mar 2026, 21:15",
        "Mar 2, 2026 at 9:15 PM",
        "21:15, 02/03/2026",
    ],
)
@pytest.mark.parametrize("layout", ["{} - {}\n", "[{}] {}\n"])
def test_whatsapp_in_any_date_style(read, stamp, layout):
    rests = ["Al added Bo", "\u202a+1 555 0100\u202c: Note: a\n\nBo: b", "Bo:"]
    (conversation,) = read("".join(layout.format(stamp, rest) for rest in rests), ".txt")
    assert conversation.dialogue["speakers"] == ["+1 555 0100", "Bo"]
    assert conversation.dialogue["utterances"] == ["Note: a\n\nBo: b", ""]
    assert conversation.extras[0] == {"timestamp": stamp}


def captions(*cues):
    return "WEBVTT\n\nNOTE by a recorder\n\n" + "\n".join(
        f"00:00:{second:02}.000 --> 00:00:{second + 1:02}.000\n{text}\n" for second, text in cues
    )


def test_cues_join_until_the_sentence_ends_the_speaker_changes_or_a_pause(read):
    cues = [(1, "Al: a"), (2, "b."), (3, "Al: c"), (4, "Bo: d"), (20, "Bo: 1 < 2 and 3 > 2."), (21, "f")]
    (conversation,) = read(captions(*cues), ".vtt")
    assert conversation.dialogue["utterances"] == ["a b.", "c", "d", "1 < 2 and 3 > 2.", "f"]
    assert conversation.dialogue["speakers"] == ["Al", "Al", "Bo", "Bo", "Unknown"]
    assert conversation.extras[0] == {"start": "00:00:01.000", "end": "00:00:03.000"}


def test_two_voices_in_a_cue_are_two_turns(said):
    assert said(captions((1, "<v Al>Note: a</v>\n<v Bo><i>b</i></v>")), ".vtt") == [[("Al", "Note: a"), ("Bo", "b")]]


@pytest.mark.parametrize("block", ["stray words", "00:00:0x.000 --> 00:00:09.000\nb"])
def test_text_outside_a_cue_is_refused(refusal, block):
    assert "line 8: expected a cue" in refusal(f"{captions((1, 'a'))}\n{block}\n", ".vtt")
