"""From a file to a table, as a researcher and their volunteers would go. The answers are simulated."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import SAMPLES
from playwright.sync_api import expect
from running_app import SERVE, free_port, server
from studies import made_study, stored, summary
from study_browser import address, heading, options, press, work_until

from gistlab.study.store import Store
from gistlab.text.words import plain_words

LAPTOP = {"viewport": {"width": 1366, "height": 660}}
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def link():
    with server() as running:
        yield running.replace("/?", "/studies?")


def upload(page, link, path, kind="Best-worst scaling"):
    page.goto(link)
    press(page, "New study")
    page.get_by_text(kind, exact=True).first.click()
    page.locator(".stMain input[type=file]").set_input_files(path)


def fill(page, name, text):
    page.get_by_label(name).and_(page.locator("input")).fill(text)
    page.keyboard.press("Enter")


def run_study(page, browser, judge):
    """Opens the draft, and has one volunteer on a laptop, by keyboard, and one on a phone, finish it."""
    page.locator(".stForm").get_by_role("textbox", name="Name").fill("Renamed, and not saved")
    press(page, "Open the study")
    expect(page.get_by_text("Renamed, and not saved")).to_be_visible()
    url = page.locator("code", has_text="/volunteer?").inner_text()
    for device in (LAPTOP, PHONE):
        with browser.new_context(**device) as context:
            tab = context.new_page()
            tab.goto(url)
            work_until(tab, "Item 1", judge=judge, keyboard=device is LAPTOP)
            assert tab.locator(".stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
            if device is LAPTOP:
                for part in tab.locator("section[aria-label], fieldset, .primary").all():
                    expect(part).to_be_in_viewport(ratio=1)
            work_until(tab, "Thank you", judge=judge, keyboard=device is LAPTOP)
    expect(page.get_by_text("Volunteers: 2.")).to_be_visible()


def assert_export_rescores_to_the_table(page, command, folder):
    page.reload()
    table = page.get_by_role("region", name="Scores")
    expect(table).to_be_visible()
    shown = table.inner_text().split()
    page.get_by_role("tab", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Answers (CSV)").click()
    download.value.save_as(folder / "answers.csv")
    assert command("study", "score", folder / "answers.csv").stdout.split("\n\n")[0].split() == shown
    return " ".join(shown)


def test_a_sheet_and_two_of_gistlabs_systems_become_a_table(page, browser, link, command, tmp_path, article):
    import pandas as pd

    rows = [{"id": n, "document": article, "ours": summary(n, 0), "theirs": summary(n, 1)} for n in range(2)]
    rows = [row | {"Title": f"On street trees, part {row['id']}"} for row in rows]
    pd.DataFrame([*rows, rows[0] | {"theirs": ""}]).to_excel(tmp_path / "pilot.xlsx", index=False)
    upload(page, link, tmp_path / "pilot.xlsx")
    expect(page.get_by_text('Missing summary by "theirs" in record 3 (row 4) of pilot.xlsx')).to_be_visible()
    expect(page.get_by_text('The column "Title" is left out')).to_be_visible()
    fill(page, "Only the first records", "2")
    expect(page.get_by_role("button", name="Create a draft of 2 items")).to_be_visible()
    for name in ("extractive", "lead"):
        page.get_by_role("combobox", name="Add gistlab's systems").fill(name)
        page.get_by_role("option", name=name, exact=True).click()
        expect(page.get_by_label("Their budget")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "Create a draft")
    expect(page.get_by_text("The systems differ in length")).to_be_visible()

    def judge(tab):
        texts = options(tab)
        best = min(range(4), key=lambda n: (not texts[n].startswith("This is a summary of grade 0"), n))
        return [best, (best + 1) % 4]

    run_study(page, browser, judge)
    table = assert_export_rescores_to_the_table(page, command, tmp_path)
    assert "ours 1.00" in table and "extractive" in table and "lead" in table and "Title" not in table
    page.get_by_role("tab", name="Volunteers").click()
    press(page, "Exclude")
    expect(page.get_by_text("2 of 10 judgements")).to_be_visible()
    press(page, "Include again")
    expect(page.get_by_text("4 of 10 judgements")).to_be_visible()


def test_main_document_identification_from_a_cluster_to_its_accuracy(page, browser, link, command, tmp_path):
    texts = [path.read_text(encoding="utf-8") for path in sorted((SAMPLES / "cluster").glob("*.txt"))]
    lines = [json.dumps({"documents": part}) for part in (texts, texts[:2])]
    (tmp_path / "news.jsonl").write_text("\n".join(lines))
    upload(page, link, tmp_path / "news.jsonl", "Main-document identification")
    page.get_by_role("combobox", name="Written around").click()
    page.get_by_role("option", name="blend").click()
    fill(page, "Their model", "none")
    press(page, "Create a draft")

    def judge(tab):
        words = set(plain_words(tab.locator(".context p").inner_text()))
        shared = [len(words.intersection(plain_words(text))) for text in options(tab)]
        return [shared.index(max(shared))]

    run_study(page, browser, judge)
    table = assert_export_rescores_to_the_table(page, command, tmp_path)
    assert "100.0% [" in table and f"{(1 / len(texts) + 1 / 2) / 2:.1%}" in table


def test_one_click_makes_a_demo_that_can_be_paused(page, link):
    page.goto(link)
    press(page, "Make a demo study")
    url = page.locator("code", has_text="/volunteer?").inner_text()
    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    page.goto(url)
    expect(heading(page)).to_have_text("Paused")


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
def test_a_volunteer_works_over_https_behind_the_caddyfile_in_the_docs(browser, tmp_path):
    port, public = free_port(), f"localhost:{free_port()}"
    docs = (Path(__file__).parents[1] / "docs" / "remote-volunteers.md").read_text(encoding="utf-8")
    site = docs.split("```caddyfile")[1].split("```")[0].replace("study.example.org", public)
    local = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
    (tmp_path / "Caddyfile").write_text(local + site.replace("8501", str(port)))
    store = Store()
    study = store.create(made_study(1, checks=0), "open")
    start = [shutil.which("caddy"), "run"]
    with (
        subprocess.Popen(
            start, cwd=tmp_path, env={"HOME": tmp_path}, stderr=subprocess.PIPE, text=True
        ) as caddy,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        try:
            assert any("certificate obtained" in line for line in caddy.stderr)
            with server(SERVE, "--public-url", f"https://{public}", port=port):
                tab = context.new_page()
                tab.goto(address(f"https://{public}", study))
                work_until(tab, "Thank you")
        finally:
            caddy.terminate()
        assert [c["secure"] for c in context.cookies() if c["name"] == "gistlab_volunteer"] == [True]
    assert len(stored(store, study)) == 1
