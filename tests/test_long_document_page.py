import re
import socket

import pytest
from conftest import SAMPLES, until
from playwright.sync_api import expect
from running_app import server

import gistlab

MODEL_TIME = 300_000


@pytest.fixture(scope="module")
def link():
    with server() as running:
        yield running


@pytest.fixture
def draft(page, link):
    page.goto(f"{link}&model=none")
    expect(page.locator(".origin")).to_contain_text("Extractive")
    return page


def expect_summary(page, text, budget, **options):
    expect(page.locator(".summary .text")).to_have_text(
        gistlab.summarize(text, budget, **options).summary.split("\n")
    )


def type_into(page, name, text):
    box = page.get_by_role("textbox", name=name)
    box.fill(text)
    box.blur()


def test_a_draft_shows_first_and_then_the_real_models_summary(page, link, backbone, article):
    page.goto(link)
    expect(page.locator(".origin")).to_contain_text("Extractive")
    expect(page.locator(".origin")).to_contain_text("5 views by facebook/bart-large-cnn", timeout=MODEL_TIME)
    expect_summary(page, article, 200)
    page.get_by_role("button", name="Advisor").click()
    expect(page.locator(".chips [aria-pressed=true]")).to_contain_text("Advisor", timeout=MODEL_TIME)
    expect_summary(page, article, 200, guidance="advisor")
    page.get_by_role("button", name="None").click()
    page.locator(".slider").press("End")
    sentences = gistlab.summarize(article, 600, guidance="none").sentences
    kinds = ["generated" if sentence.generated else "quoted" for sentence in sentences]
    assert set(kinds) == {"generated", "quoted"}
    expect(page.locator(".kind")).to_have_text(kinds)


def test_the_summary_follows_the_slider_during_a_drag_with_no_message_to_the_server(page, link, article):
    sent = []
    page.on("websocket", lambda connection: connection.on("framesent", lambda frame: sent.append(frame)))
    page.goto(f"{link}&model=none")
    expect_summary(page, article, 200, model="none")
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    page.locator(".slider").hover()  # which waits for it to stop moving
    box, before = page.locator(".slider").bounding_box(), len(sent)
    page.mouse.move(box["x"] + box["width"] * 0.31, box["y"] + box["height"] / 2)
    page.mouse.down()
    for share in (0.1, 0.8):
        page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2, steps=5)
        budget = int(page.locator(".slider").input_value())
        assert budget == pytest.approx(20 + 580 * share, abs=15)
        expect_summary(page, article, budget, model="none")
    assert len(sent) == before > 0
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"budget={budget}"))


def test_budget_and_guidance_survive_a_reload(draft, article):
    draft.get_by_label("Exact word budget").fill("733")
    draft.keyboard.press("Enter")
    expect(draft.locator(".length")).to_contain_text("of 733 words")
    draft.get_by_role("button", name="Consensus").click()
    expect(draft).to_have_url(re.compile("guidance=consensus"))
    draft.reload()
    expect_summary(draft, article, 733, model="none", guidance="consensus")
    draft.locator(".slider").press("ArrowLeft")
    expect(draft.locator(".length")).to_contain_text("of 720 words")


def test_going_back_restores_the_budget_and_guidance_of_the_address(draft, article):
    for _ in range(2):  # the same choice counts again afterwards
        draft.get_by_role("button", name="Lead").click()
        expect(draft).to_have_url(re.compile("guidance=lead"))
        draft.get_by_label("Exact word budget").fill("90")
        draft.keyboard.press("Enter")
        expect(draft).to_have_url(re.compile("budget=90"))
        draft.go_back()
        expect_summary(draft, article, 200, model="none", guidance="lead")
        draft.go_back()
        expect(draft.locator(".chips [aria-pressed=true]")).to_contain_text("Predicted")


def test_an_upload_and_what_was_typed_outlast_a_look_at_something_else(draft):
    draft.get_by_role("radio", name="Upload").click()
    draft.locator("input[type=file]").set_input_files(SAMPLES / "salt-marsh.txt")
    expect(draft.locator(".yardstick")).to_contain_text("estimate")
    type_into(draft, "Reference", "The sea covers a field.")
    expect(draft.locator(".yardstick")).to_contain_text("against the reference")
    type_into(draft, "Your words", "tide")
    expect(draft.locator("polyline")).to_have_count(6)
    draft.get_by_role("radio", name="Paste").click()
    expect(draft.locator(".explorer")).to_have_count(0)
    draft.get_by_role("radio", name="Upload").click()
    expect(draft.get_by_role("textbox", name="Reference")).to_have_value("The sea covers a field.")
    expect(draft.get_by_role("textbox", name="Your words")).to_have_value("tide")


def test_choosing_a_guidance_does_not_fix_the_budget(draft):
    draft.get_by_role("button", name="Lead").click()
    expect(draft).to_have_url(re.compile("guidance=lead"))
    assert "budget" not in draft.url


def test_own_words_add_a_line_and_steer_the_summary(draft, article):
    expect(draft.locator("polyline")).to_have_count(5)
    type_into(draft, "Your words", "species")
    expect(draft.locator("polyline")).to_have_count(6)
    expect_summary(draft, article, 200, model="none", guidance_text="species")


def test_without_a_reference_the_curve_is_labelled_an_estimate(draft):
    expect(draft.locator(".yardstick")).to_contain_text("against the reference")
    type_into(draft, "Reference", "")
    expect(draft.locator(".yardstick")).to_contain_text("estimate")


def test_a_click_counts_even_if_new_results_arrive_during_it(page, link):
    frames = []
    page.on("websocket", lambda connection: connection.on("framereceived", lambda got: frames.append(got)))
    page.goto(f"{link}&model=none")
    page.get_by_role("button", name="Lead").hover()
    page.mouse.down()
    type_into(page, "Reference", "")
    until(lambda: page.evaluate("0") or any(b'"estimated": true' in frame for frame in frames))
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    page.mouse.up()
    expect(page).to_have_url(re.compile("guidance=lead"))
    expect(page.locator(".yardstick")).to_contain_text("estimate")


def test_hovering_a_sentence_lights_its_source(draft):
    last = draft.locator(".summary li").last
    last.hover()
    expect(draft.locator(".source .lit")).to_be_in_viewport()
    expect(draft.locator(".source .lit")).to_contain_text(
        " ".join(last.locator(".text").inner_text().split()[1:6])
    )


def test_sentences_can_be_banned_pinned_and_freed(draft, article):
    first = draft.locator(".summary li").first
    banned = first.locator(".text").inner_text()
    first.hover()
    first.get_by_role("button", name="Ban").click()
    expect(draft.locator(".summary")).not_to_contain_text(banned)
    draft.locator(".source span", has_text="Pilot measurements").click()
    expect(draft.locator(".summary li", has_text="Pilot measurements")).to_contain_text("pinned")
    draft.get_by_role("button", name="Consensus").click()
    expect(draft.locator(".summary li", has_text="Pilot measurements")).to_contain_text("pinned")
    draft.get_by_role("button", name=re.compile("^Predicted")).click()
    draft.get_by_role("button", name="Clear 1 pinned, 1 banned").click()
    expect_summary(draft, article, 200, model="none")


def test_a_copy_and_a_download_hold_the_summary_and_say_that_it_saw_the_reference(draft):
    draft.get_by_role("button", name=re.compile("^Reference")).click()
    shown = draft.locator(".summary .text").all_inner_texts()
    draft.get_by_role("button", name="Copy").click()
    with draft.expect_download() as download:
        draft.get_by_role("button", name="Download", exact=True).click()
    for text in (draft.evaluate("navigator.clipboard.readText()"), download.value.path().read_text("utf-8")):
        assert all(sentence in text for sentence in shown)
        assert "looking at the reference" in text


def test_markup_in_a_document_stays_text(draft):
    markup = "The tag <img src=x onerror=alert(1)> and the link [a](b.png) are both *only* words here."
    draft.get_by_role("radio", name="Paste").click()
    type_into(draft, "Your text", markup)
    expect(draft.locator(".summary .text")).to_have_text([markup])
    expect(draft.locator("img")).to_have_count(0)
    expect(draft.get_by_role("textbox", name="Reference")).to_be_empty()


def test_an_upload_is_summarized_and_a_broken_one_explained(draft, article):
    draft.get_by_role("radio", name="Upload").click()
    upload = draft.locator("input[type=file]")
    upload.set_input_files({"name": "![a](b).pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4 cut"})
    expect(draft.get_by_role("alert").filter(has_text="Cannot read ![a](b).pdf")).to_be_visible()
    upload.set_input_files(
        {"name": "trees.txt", "mimeType": "text/plain", "buffer": article.encode("utf-16")}
    )
    expect_summary(draft, article, 200, model="none")


def test_more_views_can_be_asked_for_and_read(page, link, tiny_model):
    page.goto(f"{link}&model={tiny_model}")
    expect(page.locator(".origin")).to_contain_text("5 views", timeout=MODEL_TIME)
    page.get_by_text("Views: what the model wrote").click()
    page.get_by_role("button", name="Write more views").click()
    expect(page.locator(".origin")).to_contain_text("10 views")
    expect(page.get_by_text("View 10, from")).to_be_visible()


def test_the_model_can_be_cancelled_and_continued(page, link, backbone):
    page.goto(f"{link}&seed=7&rounds=9")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Continue the views").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_without_the_model_or_a_network_the_page_still_gives_a_labelled_extract(page, tmp_path, article):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with server(
            HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}"
        ) as link:
            page.goto(link)
            page.get_by_role("button", name="Download the model (1.6 GB, once)").click()
            expect(page.get_by_role("alert")).to_contain_text("cannot be reached", timeout=MODEL_TIME)
            expect(page.locator(".origin")).to_contain_text("Extractive")
            expect_summary(page, article, 200, model="none")


def test_an_uploaded_paper_shows_as_read_with_its_abstract_as_the_reference(draft, article, abstract):
    body = article.partition("\n")[2]
    paper = f"# Trees\n\n## Abstract\n\n{abstract}\n\n| Hidden | table |\n|-|-|\n\n{body}"
    draft.get_by_role("radio", name="Upload").click()
    draft.locator("input[type=file]").set_input_files(
        {"name": "paper.md", "mimeType": "text/markdown", "buffer": paper.encode()}
    )
    reference = draft.get_by_role("textbox", name="own abstract")
    expect(reference).to_have_value(re.compile(re.escape(abstract[:40])))
    expect(draft.locator(".source .aside").first).to_contain_text(abstract[:40])
    with draft.expect_download() as download:
        draft.get_by_role("button", name="The text as read").click()
    read = download.value.path().read_text(encoding="utf-8")
    assert "Hidden" not in read
    expect_summary(draft, read, 200, model="none")
