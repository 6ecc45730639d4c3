import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from hf_dialog_models.core.polarity import polarity
from hf_dialog_models.inference.output.report import write_report
from tests.inference.output.fakes import ACTS, EMOTIONS, WINDOW, WordLabeller, make_results

CHATS = [
    {"id": "calm", "speaker": "Ana", "text": "joy question"},
    {"id": "calm", "speaker": "Bo", "text": "worried"},
    {"id": "flare", "speaker": "Ana", "text": "anger anger sadness", "sent": "09:00"},
    {"id": "flare", "speaker": "Bo", "text": "joy"},
    {"id": "fading", "speaker": "Ana", "text": "sadness sadness neutral"},
    {"id": "fading", "speaker": "Ana", "text": ""},
]
ALL_TASKS = {"act": ACTS, "emotion": EMOTIONS, "next_emotion": ["neutral", "worried"]}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_report(browser, tmp_path):
    """Each test also checks that the page logs no error and asks for nothing but itself."""
    path, page, problems = tmp_path / "report.html", browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_report(turns, labels=ALL_TASKS, name="chats.csv"):
        write_report(make_results(turns, WordLabeller(**labels), name), path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert problems == []


def ranked(page):
    return page.locator("#ranking tbody a")


def cells(page, selector):
    return [text.split() for text in page.locator(selector).all_inner_texts()]


@pytest.mark.parametrize(
    ("sign", "labels"),
    [
        (-1, "anger disgust fear sadness negative angry disgusted fearful sad Frustrated VERY_NEGATIVE"),
        (0, "neutral surprise surprised curious escalate"),
        (1, "happiness joy happy positive"),
    ],
)
def test_polarity_of_well_known_labels(sign, labels):
    assert {polarity(label) for label in labels.split()} == {sign}


def test_conversations_are_ranked_by_any_measure_and_searched(open_report):
    page = open_report(CHATS)
    expect(ranked(page)).to_have_text(["flare", "fading", "calm"])
    assert cells(page, "#ranking tbody tr")[0][-6:] == ["100%", "50%", "0%", "0%", "0%", "0%"]
    page.click("#emotion-last")
    expect(ranked(page).first).to_have_text("fading")
    page.click("#next_emotion-peak")
    expect(ranked(page).first).to_have_text("calm")
    page.fill("#search", "SADNESS")
    expect(ranked(page)).to_have_text(["flare", "fading"])


def test_speakers_shares_leave_out_blank_turns(open_report):
    page = open_report(CHATS)
    assert cells(page, "#shares-emotion tr") == [
        ["Speaker", "Turns", "▼", "anger", "▼", "sadness", "neutral", "▲", "joy"],
        ["Ana", "4", "33%", "33%", "–", "33%"],
        ["Bo", "2", "–", "–", "50%", "50%"],
    ]
    assert cells(page, "#shares-act tbody tr")[0] == ["Ana", "4", "67%", "33%"]


def test_a_conversation_shows_labels_confidence_details_and_a_timeline(open_report):
    page = open_report(CHATS)
    ranked(page).first.click()
    expect(page.locator("#turns .label").nth(1)).to_have_text("▼ anger 67%")
    page.locator("summary").first.click()
    assert page.locator("details[open] dd").all_inner_texts()[1::2] == ["anger 67%, sadness 33%, neutral 0%", "09:00"]
    anger, joy = page.locator("#timeline circle").all()
    assert joy.bounding_box()["y"] < anger.bounding_box()["y"]
    joy.click()
    expect(page.locator("[aria-current] summary")).to_have_text("joy")


@pytest.mark.parametrize(
    ("labels", "order", "explanation", "timelines"),
    [
        ({"act": ACTS}, ["calm", "flare", "fading"], "No emotions were labelled", 0),
        ({"emotion": ["ok", "escalate"]}, ["calm", "flare", "fading"], "(escalate, ok) is known to be negative", 1),
        ({"next_emotion": EMOTIONS}, ["flare", "fading", "calm"], "reply to a turn shows one of: anger, sadness", 1),
    ],
)
def test_the_page_says_what_it_can_rank_by(open_report, labels, order, explanation, timelines):
    page = open_report(CHATS, labels)
    expect(ranked(page)).to_have_text(order)
    expect(page.locator("#ranking > .note")).to_contain_text(explanation)
    ranked(page).first.click()
    expect(page.locator("#turns tbody tr")).to_have_count(2)
    expect(page.locator("#timeline")).to_have_count(timelines)


def test_text_is_shown_as_text(open_report):
    text = "</script><!--<img src=x>{{ 1 }} &amp; 😀"
    page = open_report([{"id": text, "speaker": text, "text": text, text: text}], {"emotion": [text]}, name=text)
    expect(page.locator("h1, #ranking tbody a")).to_have_text([text] * 2)
    ranked(page).click()
    expect(page.locator("summary, #turns tbody th, .chip, dd:last-of-type")).to_have_text([text] * 4)
    expect(page.locator("img")).to_have_count(0)


def test_large_reports_draw_a_page_at_a_time(open_report):
    short = [{"id": f"chat {number}", "speaker": f"user {number}", "text": "hi"} for number in range(999)]
    long = [{"id": "long", "text": "anger " * WINDOW if number == 250 else "hi"} for number in range(300)]
    page = open_report(short + long)
    expect(page.locator("#totals")).to_have_text("1,000 conversations · 1,299 turns")
    assert page.locator("main *").count() < 2_000
    page.click("#ranking [name=Next]")
    expect(ranked(page).first).to_have_text("chat 14")
    page.click("#ranking [name=Previous]")
    ranked(page).first.click()
    page.get_by_text("Go to the peak").click()
    expect(page.locator("[aria-current]")).to_contain_text("only the start was read")
    expect(page.locator("[aria-current] td").first).to_have_text("250")
    expect(page.locator("#turns tbody tr")).to_have_count(60)
    page.click("[name=Previous]")
    page.get_by_text("Go to the peak").click()
    expect(page.locator("[aria-current]")).to_be_in_viewport()
