"""From a file to a curve, a document and a study, as a researcher would go."""

from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from experiments import clusters, csv_rows, dataset, documents, json_lines
from playwright.sync_api import expect
from running_app import SERVE, server

from gistlab.experiments.status import read_status
from gistlab.experiments.store import Run


@pytest.fixture
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("experiments")
    with server(SERVE, "--public-demo", GISTLAB_HOME=str(home)) as link:
        yield link.replace("/?", "/experiments?"), home


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_finished(page):
    """Until the progress bar has gone, the plot may move and a rerun may swallow a click."""
    expect(page.get_by_role("button", name="Delete")).to_be_visible(timeout=90_000)
    expect(page.get_by_role("progressbar")).to_have_count(0)


def run_file(page, served, path):
    link, home = served
    (home / "runs").mkdir()  # so that the sample does not run as well
    page.goto(f"{link}&data=Upload")
    page.locator("input[type=file]").set_input_files(path)
    press(page, "Run")
    page.wait_for_url("**run=*")


def test_it_opens_on_a_sample_whose_points_lead_to_documents_and_a_study(page, served, tmp_path):
    link, home = served
    page.goto(link.partition("?")[0])
    expect(page.get_by_text("This app is private")).to_be_visible()
    assert not (home / "runs").exists()

    page.goto(link)
    expect_finished(page)
    expect(page.locator(".notes")).to_contain_text("Documents: 3. Skipped: 0.")
    page.locator(".scatterlayer .trace:has(.point)").nth(1).locator(".point").nth(4).click(force=True)
    press(page, "Open in its page")
    expect(page.locator(".summary li").first).to_be_visible()
    assert "from=Run" in page.url and "budget=150" in page.url

    page.get_by_role("link", name="Experiments").click()
    page.get_by_role("tab", name="Differences").click()
    expect(page.get_by_role("region", name="Differences")).to_contain_text("lexrank")
    page.get_by_role("tab", name="Terms").click()
    expect(page.get_by_role("region", name="Terms")).to_contain_text("The opening sentences.")
    page.get_by_role("tab", name="Export").click()
    with page.expect_download() as download:
        press(page, "Table (CSV)")
    (folder,) = (home / "runs").iterdir()
    assert csv_rows(download.value.path()) == csv_rows(folder / "results.csv")
    with page.expect_download() as download:
        page.get_by_role("link", name="Summaries (JSON lines)").click()
    assert json_lines(download.value.path()) == json_lines(folder / "summaries.jsonl")
    with pytest.raises(HTTPError, match="403"):
        urlopen(download.value.url)
    press(page, "Make a study")
    page.wait_for_url("**/studies?study=*")
    expect(page.get_by_text("samples.jsonl at 175 words").first).to_be_visible()


def test_a_run_outlives_its_tab_and_can_be_cancelled_and_resumed(page, served, tmp_path):
    _, home = served
    run_file(page, served, dataset(tmp_path, ["{broken", *documents(1500, 40)]))
    address = page.url
    folder = home / "runs" / address.partition("run=")[2].partition("&")[0]
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".notes")).to_contain_text("so far, of 1,501. Skipped: 1.")
    expect(page.get_by_text("left. It goes on")).to_be_visible()
    expect(page.locator(".legend")).to_contain_text("theirs")  # the file's own summaries join unasked
    press(page, "Cancel")
    press(page, "Resume")
    done = len(Run(folder).entries)
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    while len(Run(folder).entries) == done and read_status(folder).active:
        page.wait_for_timeout(300)
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert done < len(Run(folder).entries) == (folder / "parts" / "0.jsonl").read_bytes().count(b"\n") < 1501


def test_a_clusters_id_stays_text_and_it_opens_in_the_page_for_several_documents(page, served, tmp_path):
    hostile = "<img src=x onerror=alert(1)> ![a](x)"
    run_file(page, served, dataset(tmp_path, [clusters()[0] | {"id": hostile}], "news.jsonl"))
    expect(page.locator(".notes")).to_contain_text("news.jsonl. Documents: 1.")
    expect_finished(page)
    page.get_by_role("tab", name="Documents").click()
    expect(page.get_by_test_id("stText").filter(has_text=hostile)).to_be_visible()
    press(page, "Open in its page")
    page.wait_for_url("**/multiple_documents?*")
    expect(page.locator(".summary li").first).to_be_visible()
    assert "documents=Run" in page.url
