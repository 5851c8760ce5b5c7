"""The Multiple documents page, in a real browser against a real server."""

import re

import pytest
from clusters import COOKIES, FERRY, FILES
from conftest import until
from playwright.sync_api import expect
from running_app import server

from gistlab import summarize_cluster


@pytest.fixture(scope="module")
def app():
    with server() as link:
        yield link.replace("/?", "/multiple_documents?")


def expect_summary(page, texts=FERRY, within=".summary", **options):
    sentences = summarize_cluster(texts, **{"model": "none"} | options).sentences
    expect(page.locator(f"{within} .text")).to_have_text([s.text for s in sentences], timeout=90_000)
    expect(page.locator(f"{within} li > .badge")).to_have_text([str(s.document) for s in sentences])


def test_a_click_on_a_card_moves_the_viewpoint_and_a_reload_keeps_it(page, app):
    page.goto(f"{app}&three_m=none")
    expect_summary(page)
    expect(page.locator(".about")).to_contain_text("expected to say")
    page.locator(".card [data-name='3']").click()
    expect_summary(page, main=3)
    page.get_by_label("Exact word budget").fill("120")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("budget=120"))
    page.reload()
    expect_summary(page, main=3, budget=120)
    expect(page.locator(".result .shares")).to_have_attribute("aria-label", re.compile(r"Document 3: \d+%"))
    page.get_by_role("button", name="Oracle").click()
    expect(page.locator(".notes")).to_contain_text("looking at the reference")
    page.get_by_role("button", name="Side by side").click()
    expect(page.locator(".column").first).to_be_visible()
    expect(page.locator(".notes")).to_be_visible()


def test_a_ban_reaches_the_summary_of_every_main_document(page, app):
    page.goto(f"{app}&three_m=none&main=1&counts=0&budget=400")
    second = page.locator(".column:nth-child(2)")
    mine, theirs = (summarize_cluster(FERRY, n, budget=400, weight=0, model="none").sentences for n in (1, 2))
    shared = next(sentence.text for sentence in mine if sentence in theirs)
    (line := page.locator(".summary li", has_text=shared)).hover()
    line.get_by_role("button", name="Ban").click()
    expect(line).to_have_count(0)
    page.get_by_role("button", name="Side by side").click()
    expect(second.locator("li").first).to_be_visible()
    expect(second).not_to_contain_text(shared)


def test_the_weight_side_by_side_disputes_and_copying(page, app):
    page.goto(f"{app}&three_m=none&counts=0.3&main=1")
    expect_summary(page, main=1, weight=0.3)
    page.get_by_role("button", name="15 dead").hover()
    expect(page.locator(".source .lit")).to_contain_text("killing 15 people")
    page.get_by_label("with document numbers").check()
    page.get_by_role("button", name="Copy", exact=True).click()
    until(lambda: "the coastguard said. [1] " in page.evaluate("navigator.clipboard.readText()"))
    page.get_by_role("button", name="Side by side").click()
    for main in (1, 2, 3):
        expect_summary(page, within=f".column:nth-child({main})", main=main, weight=0.3)


def test_documents_are_uploaded_pasted_and_removed_and_their_text_stays_text(page, app, tmp_path):
    (empty := tmp_path / "empty.txt").touch()
    hostile = "<img src=x onerror=alert(1)> ![a](http://127.0.0.1:9/a.png)\n\n" + FERRY[2]
    page.goto(f"{app}&three_m=none&documents=Your+own")
    page.locator("input[type=file]").set_input_files([*FILES[:2], empty])
    expect(page.get_by_role("alert").filter(has_text="empty.txt: it is empty")).to_be_visible()
    for count, text in enumerate((hostile, COOKIES), 3):
        page.get_by_label("Or paste one").fill(text)
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.locator(".card")).to_have_count(count)
    expect(page.locator(".card [data-name='4']")).to_contain_text("boilerplate")
    expect(page.locator(".card [data-name='3']")).to_contain_text("<img src=x")
    assert not page.locator("[data-testid=stMain] img").count()
    page.locator(".card [data-name='2']").click()
    expect(page).to_have_url(re.compile("main=2"))
    page.get_by_label("Remove document 1").click()
    expect_summary(page, [FERRY[1], hostile, COOKIES], main=1)


def test_a_removal_takes_the_card_that_was_clicked_and_keeps_the_reference(page, app):
    page.goto(f"{app}&three_m=none&documents=Your+own")
    page.locator("input[type=file]").set_input_files(FILES)
    expect(page.locator(".card")).to_have_count(3)
    (reference := page.get_by_role("textbox", name="Reference")).fill("A ferry burned.")
    reference.blur()
    expect(page.locator(".yardstick")).to_contain_text("against the reference")
    second = page.get_by_label("Remove document 2").get_attribute("data-remove")
    page.get_by_label("Remove document 1").dblclick(delay=200)
    expect(page.locator(".card")).to_have_count(2)
    # A click that was made before the cards were drawn anew.
    late = "(cards, id) => { const x = cards.lastChild.lastChild; x.dataset.remove = id; x.click() }"
    page.locator(".chips").evaluate(late, second)
    expect(page.locator(".card .label")).to_have_text([FILES[2].name])
    expect(reference).to_have_value("A ferry burned.")


def test_the_trained_model_writes_live_and_shows_its_insides(page, app, backbone):
    page.goto(f"{app}&method=3M&main=2&budget=90")
    expect(page.locator(".origin")).to_contain_text("Extractive draft")
    expect(page.locator(".origin")).to_contain_text("3M, on", timeout=120_000)
    expect_summary(page, main=2, budget=90, method="3m", model="facebook/bart-large-cnn")
    expect(page.get_by_role("progressbar")).to_have_count(0)  # until then, the map is drawn again and again
    expect(page.locator(".written .word").first).to_have_attribute("title", re.compile(r"\d+% copied"))
    expect(page.locator(".map .head")).to_contain_text(["1", "3"])
    page.locator(".map i").first.hover()
    expect(page.locator(".pointed")).to_contain_text("Document 1: Twelve people")
