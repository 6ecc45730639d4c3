import shutil
from datetime import datetime

import pyarrow as pa
import pytest
from playwright.sync_api import expect, sync_playwright

from hf_dialog_models.reporting import summarize, to_frame
from tests.reporting.fakes import ACTS, EMOTIONS, TASKS, WINDOW, labelled, random_tickets, save

ALL_TASKS = TASKS | {"next_emotion": ["neutral", "worried"]}
CHATS = [
    {"id": "calm", "speaker": "Ana", "addressee": "Bo", "text": "joy question"},
    {"id": "calm", "speaker": "Bo", "addressee": "Ana", "text": "worried"},
    {"id": "flare", "speaker": "Ana", "addressee": "Bo", "text": "anger anger sadness", "sent": "09:00"},
    {"id": "flare", "speaker": "Bo", "addressee": "Ana", "text": "joy"},
    {"id": "fading", "speaker": "ANA ", "addressee": "Bo", "text": "sadness sadness neutral"},
    {"id": "fading", "speaker": "ANA ", "addressee": "Bo", "text": ""},
]
TICKETS = random_tickets(60)


@pytest.fixture(scope="module")
def context():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
        context.add_init_script("delete Map.groupBy; delete Object.groupBy; delete Array.prototype.at")  # Older Safari.
        yield context


@pytest.fixture
def open_report(context, tmp_path):
    """Each test also checks that the page logs no error and asks for nothing but itself."""
    path, page, problems = tmp_path / "report.html", context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_report(turns, tasks=ALL_TASKS, **options):
        page.goto(save(turns if isinstance(turns, pa.Table) else labelled(turns, tasks), path, 500, **options).as_uri())
        return page

    yield open_report
    page.close()
    assert problems == []


def ranked(page):
    return page.locator("#ranking tbody th a")


def cells(page, selector):
    return [text.split() for text in page.locator(selector).all_inner_texts()]


def test_conversations_are_ranked_by_any_measure_and_searched(open_report):
    page = open_report(CHATS)
    page.click("#sort-peak_negativity")
    expect(ranked(page)).to_have_text(["flare", "fading", "calm"])
    expect(page.locator("#ranking tbody tr").first.locator(".meter")).to_have_text(["100%", "50%", *["0%"] * 4])
    page.click("#sort-final_negativity")
    expect(ranked(page).first).to_have_text("fading")
    page.click("#sort-peak_next_negativity")
    expect(ranked(page).first).to_have_text("calm")
    page.fill("#search", "SADNESS")
    expect(page.locator("#ranking mark")).to_have_text(["sadness"] * 2)


def test_a_speaker_in_two_spellings_is_one_and_blank_turns_do_not_count(open_report):
    page = open_report(CHATS)
    assert cells(page, "[data-task=emotion] tr") == [
        ["Speaker", "Turns", "▼", "anger", "▼", "sadness", "neutral", "▲", "joy"],
        ["Ana", "3", "33%", "33%", "–", "33%"],
        ["Bo", "2", "–", "–", "50%", "50%"],
    ]
    assert cells(page, "[data-task=act] tbody tr")[0] == ["Ana", "3", "67%", "33%"]


def test_a_conversation_shows_labels_confidence_details_and_a_timeline(open_report):
    page = open_report(labelled(CHATS).append_column("knowledge", pa.array([{"xWant": "a refund"}] * len(CHATS))))
    page.get_by_role("link", name="flare").click()
    expect(page.locator("#turns .label").nth(1)).to_have_text("▼ anger 67%")
    page.locator("summary").first.click()
    expect(page.locator("details[open] dd")).to_have_text(
        ["inform 100%, question 0%", "anger 67%, sadness 33%, neutral 0%", "a refund", "09:00"]
    )
    anger, joy = page.locator("#timeline circle").all()
    assert joy.bounding_box()["y"] < anger.bounding_box()["y"]
    joy.click()
    expect(page.locator("[aria-current] summary")).to_have_text("joy")


def test_a_forecast_stands_beside_the_reply_of_the_person_it_is_about(open_report):
    said = [
        ("Bo", "Ana", "hello"),
        ("Bo", "ana", "worried"),
        ("Cy", "Bo", "hi"),
        ("Ana", "Cy", "hi"),
        ("Bo", "Ana", "worried"),
    ]
    page = open_report([{"speaker": speaker, "addressee": to, "text": text} for speaker, to, text in said])
    ranked(page).click()
    expect(page.locator("#turns tbody th")).to_have_text(["Bo", "Bo", "Cy", "Ana", "Bo", "Cy", "Ana"])
    expect(page.locator("td.forecast")).to_have_text(
        [""] * 3
        + [f"forecast for {whom} 100%" for whom in ("Ana ▼ worried", "Bo neutral", "Cy neutral", "Ana ▼ worried")]
    )
    expect(page.locator(".unanswered .text")).to_have_text(["No reply yet to turn 3.", "No reply yet to turn 4."])

    def middle(mark):
        box = mark.bounding_box()
        return box["x"] + box["width"] / 2

    assert middle(page.locator("#timeline path").first) == pytest.approx(middle(page.locator("circle").nth(3)), abs=1)


@pytest.mark.parametrize(
    ("tasks", "first", "explanation"),
    [
        ({"act": ACTS}, "calm", "No label is known to be negative (inform, question)"),
        ({"next_emotion": EMOTIONS}, "flare", "whoever replies is unhappy. Negative labels: anger, sadness."),
    ],
)
def test_the_page_says_what_it_can_rank_by(open_report, tasks, first, explanation):
    page = open_report(CHATS, tasks)
    expect(ranked(page).first).to_have_text(first)
    expect(page.locator("#ranking > p")).to_contain_text(explanation)
    ranked(page).first.click()
    expect(page.locator("summary")).to_have_count(2)
    expect(page.locator("#timeline :is(circle, path)")).to_have_count(2)


def test_text_is_shown_as_text(open_report):
    text = "</script><!--<img src=x>{{ 1 }} &amp; #%=+ 😀"
    turn = {"id": text, "speaker": text, "text": text, text: text, "__proto__": "1"}
    page = open_report([turn], {text: [text]}, title=text, by=text)
    expect(page.locator("h1, tbody th a")).to_have_text([text] * 3)
    ranked(page).click()
    page.reload()
    expect(page.locator("#heading, summary, #turns tbody th, .chip, #about div:nth-child(2) > dd")).to_have_text(
        [text] * 5
    )
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize(
    ("typed", "written"), [("don't", "don’t"), ("CAFE", "cafe\u0301"), ("straße", "STRASSE"), ("déjà", "Déjà")]
)
def test_search_shows_the_matching_line_and_jumps_to_it(open_report, typed, written):
    texts = ["anger", "hi", f"{'é😀 ' * 200}{written} so", "hi", written]
    page = open_report([{"id": "other", "text": "anger"}] + [{"text": text} for text in texts])
    page.fill("#search", typed)
    expect(page.locator(".quote mark")).to_have_text([written])
    assert page.locator(".quote").inner_text().index(written) < 60
    page.press("#search", "Enter")
    expect(page.locator("[aria-current] mark")).to_have_text(written)
    expect(page.locator("[aria-current] a")).to_have_text("2")
    page.click("#match")
    expect(page.locator("[aria-current] a")).to_have_text("4")


def test_back_and_reload_keep_the_search_the_ranking_the_place_and_the_focus(open_report):
    page = open_report(TICKETS)
    page.fill("#search", "joy")
    expect(page.locator(".quote mark").first).to_be_visible()
    page.click("#sort-mean_negativity")
    page.click("#page-Next")
    expect(page.locator("#page-Next")).to_be_focused()
    order, last = ranked(page).all_inner_texts(), ranked(page).last
    last.focus()
    assert page.evaluate("scrollY") > 0
    for come_back in (page.go_back, lambda: (page.go_back(), page.reload()), lambda: page.click("#back")):
        page.keyboard.press("Enter")
        expect(page.locator("#heading")).to_have_text(order[-1])
        expect(page.locator("[aria-current] a")).to_be_focused()
        come_back()
        expect(ranked(page)).to_have_text(order)
        expect(page.locator("#search")).to_have_value("joy")
        expect(last).to_be_focused()
        expect(last).to_be_in_viewport()


def test_a_copied_link_finds_its_turn_in_a_later_report(open_report):
    page = open_report(CHATS)
    page.get_by_role("link", name="flare").click()
    expect(page.locator("#heading")).to_be_focused()
    page.click("#turn-1")
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    open_report([{"id": "new", "text": "anger"}, *CHATS]).goto(link)
    expect(page.locator("#heading, [aria-current] summary")).to_have_text(["flare", "joy"])
    page.goto(link.replace("flare", "gone"))
    expect(page.locator("main")).to_contain_text("no conversation “gone”")


def figures(page):
    """Each group's name, conversations, turns, unhappy and ended unhappy."""
    return [[cell for cell in row if not cell.endswith("%")] for row in cells(page, "#groups tbody tr")]


def expected_figures(turns, by):
    rows = summarize(turns, by)[[by, "conversations", "turns", "unhappy", "ended_unhappy"]]
    return [[str(cell) for cell in row] for row in rows.itertuples(index=False)]


def test_the_figures_are_those_of_summarize_under_any_filter(open_report):
    page, turns = open_report(TICKETS, TASKS), to_frame(labelled(TICKETS))
    expect(ranked(page)).to_have_text(summarize(turns)["dialogue_id"][:15].tolist())
    for by in ("agent", "week", "product"):
        page.select_option("#by", by)
        assert figures(page) == expected_figures(turns, by)
    page.get_by_role("link", name="kettle").click()
    page.select_option("#by", "agent")
    kettles = turns[turns["product"] == "kettle"]
    assert sorted(figures(page)) == sorted(expected_figures(kettles, "agent"))
    days = summarize(kettles, "day")
    expect(page.locator("#trend title")).to_have_text(
        [
            f"{day.day}: {day.conversations} conversation{'s' * (day.conversations > 1)}, {day.unhappy} unhappy"
            for day in days.itertuples()
        ]
    )
    page.locator("#trend a").first.click()
    expect(ranked(page)).to_have_count(int(days["conversations"][0]))


def test_role_and_label_must_meet_in_one_turn(open_report):
    said = [("a", "agent", "sadness"), ("a", "customer", "joy"), ("b", "customer", "hi"), ("b", "customer", "sadness")]
    day = datetime(2026, 3, 2)
    page = open_report(
        [{"id": name, "speaker": role, "role": role, "text": text, "time": day} for name, role, text in said]
    )
    page.get_by_label("Emotion", exact=False).first.select_option("sadness")
    expect(ranked(page)).to_have_text(["b", "a"])
    page.select_option("#role", "customer")
    expect(page.locator(".quote a")).to_have_text(["customer: sadness"])
    page.click("#clear")
    expect(ranked(page)).to_have_count(2)


def test_large_reports_draw_a_page_at_a_time_under_a_view_of_the_whole(open_report):
    short = [{"id": f"chat {number}", "speaker": f"user {number}", "text": "hi"} for number in range(999)]
    long = [{"id": "long", "text": "anger " * WINDOW if number == 250 else "hi"} for number in range(300)]
    page = open_report(short + long, TASKS)
    expect(page.locator("#totals")).to_have_text("1,000 conversations · 1,299 turns")
    assert page.locator("main *").count() < 2_000
    page.click("#page-Next")
    expect(ranked(page).first).to_have_text("chat 14")
    page.click("#page-Previous")
    ranked(page).first.click()
    page.click("#peak")
    expect(page.locator("[aria-current]")).to_contain_text("only the start was read")
    expect(page.locator("#turns tbody tr")).to_have_count(60)
    page.click("#turns-Previous")
    page.click("#onward")
    expect(page.locator("#turn-240")).to_be_focused()
    page.locator("#whole a").first.click()
    page.locator("#whole a", has_text="Turn 250").click()
    expect(page.locator("[aria-current] #turn-250")).to_be_in_viewport()


def test_a_phone_needs_no_sideways_scrolling_and_dark_is_dark(open_report):
    page = open_report(TICKETS)
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    overflow = (
        "[...document.querySelectorAll('html, :not(#speakers *) > .scroll')].map(e => e.scrollWidth - e.clientWidth)"
    )
    assert page.evaluate(overflow) == [0, 0, 0]
    ranked(page).first.click()
    assert page.evaluate(overflow) == [0, 0]
    ink, paper = page.evaluate(
        "['color', 'backgroundColor'].map(key => getComputedStyle(document.body)[key].match(/\\d+/)[0])"
    )
    assert int(paper) < 50 < 200 < int(ink)
