import pytest


@pytest.mark.parametrize(
    ("line", "speaker"),
    [
        ("Al:Hi", "Al"),
        ("Speaker 1: Hi", "Speaker 1"),
        ("Customer service agent: Hi", "Customer service agent"),
        ("Dr. Al Bee (he/him): Hi", "Dr. Al Bee (he/him)"),
        ("+44 7700 900123: Hi", "+44 7700 900123"),
        ("1555****199: Hi", "1555****199"),
        ("[Agent] Al: Hi", "[Agent] Al"),
        ('Robert "Bob" Lee: Hi', 'Robert "Bob" Lee'),
        ("2026-03-02 09:15:00 Al: Hi", "Al"),
        ("2026-03-02T09:15:00Z Al: Hi", "Al"),
        ("**Al:** Hi", "Al"),
        ("[00:01:02] Al: Hi", "Al"),
        ("Al (9:15 AM): Hi", "Al"),
        ("\x1b[32mAl:\x1b[0m Hi", "Al"),
    ],
)
def test_a_name_and_a_colon_start_a_turn(said, line, speaker):
    assert said(f"Bo: So?\n{line}\n", ".txt") == [[("Bo", "So?"), (speaker, "Hi")]]


@pytest.mark.parametrize(
    "line",
    ["https://example.com", "At 9:15 then", "Here is the thing: no", "Fine :)", "Oh :(", "(note: no)", "  Item: 1"],
)
def test_other_lines_continue_it(said, caplog, line):
    assert said(f"Bo: So?\n{line}\n", ".txt") == [[("Bo", f"So?\n{line.strip()}")]]
    assert "joined to the turn above: 1" in caplog.text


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
    assert conversation["speaker"] == ["+1 555 0100", "Bo"]
    assert conversation["text"] == ["Note: a\n\nBo: b", ""]
    assert conversation["input:timestamp"][0] == stamp


def captions(*cues):
    return "WEBVTT\n\nNOTE by a recorder\n\n" + "\n".join(
        f"00:00:{second:02}.000 --> 00:00:{second + 1:02}.000\n{text}\n" for second, text in cues
    )


def test_cues_join_until_the_sentence_ends_the_speaker_changes_or_a_pause(read):
    cues = [(1, "Al: a"), (2, "b."), (3, "Al: c"), (4, "Bo: d"), (20, "Bo: 1 < 2 and 3 > 2."), (21, "f")]
    (conversation,) = read(captions(*cues), ".vtt")
    assert conversation["text"] == ["a b.", "c", "d", "1 < 2 and 3 > 2.", "f"]
    assert conversation["speaker"] == ["Al", "Al", "Bo", "Bo", "Unknown"]
    assert (conversation["input:start"][0], conversation["input:end"][0]) == ("00:00:01.000", "00:00:03.000")


def test_two_voices_in_a_cue_are_two_turns(said):
    assert said(captions((1, "<v Al>Note: a</v>\n<v Bo><i>b</i></v>")), ".vtt") == [[("Al", "Note: a"), ("Bo", "b")]]


@pytest.mark.parametrize("block", ["stray words", "00:00:0x.000 --> 00:00:09.000\nb"])
def test_text_outside_a_cue_is_refused(refusal, block):
    assert "line 8: expected a cue" in refusal(f"{captions((1, 'a'))}\n{block}\n", ".vtt")


def test_a_stage_direction_may_follow_the_colon(said):
    assert said("Bo: So?\nAl:(sighs) No\n", ".txt") == [[("Bo", "So?"), ("Al", "(sighs) No")]]


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_speech_that_lists_column_names_is_not_a_table(said, gap):
    asked = f"Please send{gap}your address, name, comment"
    assert said(f"Bo: {asked}\nAl: Yes, yes, soon\n", ".txt") == [[("Bo", asked), ("Al", "Yes, yes, soon")]]


def test_a_stray_name_in_an_unknown_layout_is_refused(said, refusal):
    notes = "AL BEE\nWelcome.\n\nBO LI\nAgenda: the budget.\n\nAL BEE\nFine.\n"
    assert "only 1 of 6 lines read like 'Name: text', the first as 'Agenda'" in refusal(notes, ".txt")
    assert said(notes, ".txt", format="transcript")[0][0][0] == "Agenda"


def test_long_turns_are_still_a_transcript(said):
    exchange = "".join(f"{name}: a\n" + "more\n" * 9 for name in ("Al", "Bo"))
    assert len(said(exchange, ".txt")[0]) == 2
    assert len(said(f"Weekly call\n{exchange * 2}", ".txt")[0]) == 4


def test_a_stray_name_in_captions_stays_in_the_text(said):
    texts = ["Hello.", "First point: the budget.", "It is fine."]
    assert said(captions(*enumerate(texts)), ".vtt") == [list(zip("ABA", texts, strict=True))]


def test_a_dial_in_caller_is_a_speaker(said):
    cues = captions((1, "Al: so I"), (2, "+1 555 010 0199: No!"))
    assert said(cues, ".vtt") == [[("Al", "so I"), ("+1 555 010 0199", "No!")]]


def test_an_iphone_s_locations_and_polls_are_turns(said):
    rests = ["Trip: \u200eAl added Bo", "Al: \u200eLocation: 1, 2", "Bo: \u200ePOLL:\nTea?\n\u200eOPTION: yes"]
    chat = "".join(f"[02.03.26, 09:15:10] {rest}\n" for rest in rests)
    assert said(chat, ".txt") == [[("Al", "Location: 1, 2"), ("Bo", "POLL:\nTea?\nOPTION: yes")]]


@pytest.mark.parametrize("line", ["Bestellnummer: A-77", "Delivery address: Mill Lane", "Courriel: al@example.org"])
def test_a_form_s_line_is_no_speaker(said, line):
    assert said(f"Al: So?\nBo: Here.\n{line}\nAl: Fine.\n", ".txt")[0][1] == ("Bo", f"Here.\n{line}")


def test_one_who_says_only_a_number_or_is_called_subject_is_a_speaker(said):
    assert said("Al: How many?\nBo: 42\n", ".txt")[0][1] == ("Bo", "42")
    assert said("Zoë: So?\nAl: How many?\nZoe\u0308: 42\n", ".txt")[0][2] == ("Zoë", "42")
    assert said("Interviewer: So?\nSubject: Well.\n", ".txt")[0][1] == ("Subject", "Well.")


@pytest.mark.parametrize(
    "text",
    [
        "10:00:01 Von Al Bee an Alle:\n\ta: b\n10:00:09 Von Bo an Al Bee(Direktnachricht):\n\tc\n",
        "2026-03-02 10:00:01 From Al Bee to Everyone:\n\ta: b\n\n2026-03-02 10:00:09 From Bo to Everyone:\n\tc\n",
        '00:58:04\tAl Bee:\ta: b\n00:58:09\tCy:\tReacted to "a" with 👍\n00:58:20\tBo:\tReplying to "a: b"\n\nc\n',
        "Plan\nAl Bee hat die Transkription gestartet\n"
        "Al Bee   0:03\na: b\nBo   1:00:09\nc\nBo hat die Transkription beendet",
        "Al Bee (00:03):\na: b\n\nBo (00:09):\nc\n",
        "00:00:03 Al Bee\na: b\n\n00:00:09 Bo\nc\n",
        "1\n0:00:01,5 --> 0:00:02,0 X1:1\n{\\an8}Al Bee: a: b\n"
        "2\n00:00:03,000-->00:00:04,000\n<font color=red>Bo: c</font>",
        "WEBVTT\n00:01.000 --> 00:02.000\n\n<v Al Bee>a: b\n00:03.000 --> 00:04.000\n<v Bo>c",
    ],
)
def test_other_versions_and_languages_of_a_layout(said, text):
    assert said(text, ".txt") == [[("Al Bee", "a: b"), ("Bo", "c")]]


def test_rolling_captions_say_each_line_once(said):
    bodies = [" \nso<00:00:00.5><c> we</c>", "so we\n ", "so we\nwent<c> home</c>"]
    cues = "\n\n".join(
        f"00:0{at}.000 --> 00:0{at + 1}.000 align:start position:0%\n{body}" for at, body in enumerate(bodies)
    )
    assert said(f"WEBVTT\n\n{cues}", ".vtt") == [[("A", "so we went home")]]


def test_rows_that_end_in_a_time_are_a_table(said):
    assert said("speaker,text,at\nAl,a,Mon 9:15\nBo,b,Mon 9:16\n", ".txt") == [[("Al", "a"), ("Bo", "b")]]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<Medien ausgeschlossen>", ""),
        ("Se eliminó este mensaje", ""),
        ("IMG-20260302-WA0001.jpg (файл добавлен)\nLook", "Look"),
        ("Vale <Se editó este mensaje.>", "Vale"),
        ("<sigh>", "<sigh>"),
        ("see plan.docx (the new one)", "see plan.docx (the new one)"),
    ],
)
def test_whatsapp_s_own_words_are_not_speech(said, written, text):
    assert said(f"3/2/26, 9:15 PM - Al: {written}\n", ".txt") == [[("Al", text)]]


@pytest.mark.parametrize(
    ("content", "turns"),
    [
        (
            "[8/15/26, 9:12:33 AM] Al: Messages and calls are end-to-end encrypted. Only you can read them.\n"
            "[8/15/26, 9:12:48 AM] Al: image omitted\n[8/15/26, 9:13:15 AM] Bo: Nice\n",
            [("Al", ""), ("Bo", "Nice")],
        ),
        (
            "(9:01:02 PM) Al: Hi\n(9:01:09 PM) Bo: Yes\n(9:02:00 PM) *** Al has left ***\n",
            [("Al", "Hi"), ("Bo", "Yes")],
        ),
        (
            "1\n00:00:01,000 --> 00:00:02,000\nAl: Hi.\n\n2\n00:00:03,000 --> 00:00:04,000\nNote: we end at five.\n",
            [("Al", "Hi."), ("Unknown", "Note: we end at five.")],
        ),
    ],
)
def test_what_a_program_wrote_is_nobody_s_turn(said, content, turns):
    assert said(content, ".txt") == [turns]
