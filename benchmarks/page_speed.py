"""Each feature through its page, in a headless Chromium on the same cores as the server. Linux only."""

import os
import tempfile
import time
from contextlib import contextmanager
from statistics import median

import psutil
from common import cluster_of, heading, peak_gigabytes, row, text_of, timed
from interfaces import ANSWERS, DOCUMENTS, WORDS
from running_app import chromium, server_process
from study_sizes import simulated_study

from gistlab.experiments.background import start as start_run
from gistlab.experiments.saved import new_experiment
from gistlab.experiments.setup import make_setup
from gistlab.experiments.status import cancel, read_status
from gistlab.settings import database_url

# Milliseconds from each of several actions to the frame that shows its result.
TIME_ACTIONS = """async (root, kind) => {
  const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  const all = (selector) => [...root.querySelectorAll(selector)], times = [];
  for (let i = 0; i < 7; i++) {
    const start = performance.now(), pins = all(".source .pinned").length;
    if (kind === "drag") {
      all(".slider")[0].value = 30 + 17 * i;
      all(".slider")[0].dispatchEvent(new Event("input"));
    } else if (kind === "swap") {
      const chips = all(".chips [data-name]:not(.missing)").slice(0, 4);
      chips[(i + 1) % chips.length].click();
    } else {
      root.querySelector(".source [data-sentence='3']").click();
      while (all(".source .pinned").length === pins) await new Promise((later) => setTimeout(later, 10));
    }
    await frame();
    times.push(performance.now() - start);
    if (kind !== "drag") await new Promise((later) => setTimeout(later, 700));
  }
  return times;
}"""
# Playwright's own search through shadow roots would take longer than the page does.
SHOWS = """([selector, text]) => [...document.querySelectorAll(".st-key-explorer *, .st-key-cluster *")].some(
  (node) => node.shadowRoot?.querySelector(selector)?.textContent.includes(text))"""


def wait_for(page, selector, text):
    page.wait_for_function(SHOWS, arg=[selector, text], polling=30, timeout=300_000)


def upload(page, *texts):
    """Seconds from choosing the files to their drawn summary and curve."""
    field = page.locator("input[type=file]").element_handle()
    files = [
        {"name": f"{n}.txt", "mimeType": "text/plain", "buffer": t.encode()} for n, t in enumerate(texts)
    ]
    start = time.perf_counter()
    field.set_input_files(files)
    wait_for(page, ".source-about", f"{len(texts[0].split()):,} words" if len(texts) == 1 else "words")
    return time.perf_counter() - start


def actions(page):
    kinds = ("drag", "swap", "pin")
    return [round(median(page.locator(".explorer").evaluate(TIME_ACTIONS, kind))) for kind in kinds]


def peak(server):
    return peak_gigabytes(server.pid, *(child.pid for child in psutil.Process(server.pid).children()))


def at(link, page, query):
    return f"{link.replace('/?', f'/{page}?')}&{query}"


def without_a_model(page):
    start = time.perf_counter()
    with server_process() as (link, server):
        page.goto(f"{link}&model=none", wait_until="commit")
        wait_for(page, ".summary li", "")
        started = time.perf_counter() - start
        heading("Page, no model", "Drawn, s", "Drag, ms", "Swap, ms", "Pin, ms", "Server's peak so far, GB")
        row("From `serve` to the sample's summary", started, "", "", "", peak(server))
        for size in DOCUMENTS:
            page.goto(at(link, "multiple_documents", "documents=Your+own&three_m=none"))
            row(f"{size} documents", upload(page, *cluster_of(size, skip=size)), *actions(page), peak(server))
        for words in sorted({*WORDS, 10_000}):
            page.goto(f"{link}&model=none&from=Upload")
            row(f"{words:,} words", upload(page, text_of(words)), *actions(page), peak(server))
        for answers in ANSWERS:
            study = simulated_study(database_url(), answers)
            start = time.perf_counter()
            page.goto(at(link, "studies", f"study={study}"))
            page.locator(".results[aria-label=Scores]").first.wait_for(timeout=120_000)
            row(
                f"Results of {answers:,} simulated answers",
                time.perf_counter() - start,
                "",
                "",
                "",
                peak(server),
            )


def until_written(page, origin):
    wait_for(page, ".origin", origin)
    page.wait_for_function("!document.querySelector('[role=progressbar]')", polling=100, timeout=300_000)


@contextmanager
def dataset_run():
    """As the Experiments page starts one. It is under way once it has finished a document."""
    dataset = f"{os.environ['GISTLAB_TEST_DATA']}/long/pubmed_val.jsonl.gz"
    start_run(folder := new_experiment(make_setup(datasets=[dataset], systems=["factorsum"]), [dataset]))
    while (status := read_status(folder)).active and not status.done:
        time.sleep(0.2)
    yield
    assert read_status(folder).active
    cancel(folder)
    while read_status(folder).active:
        time.sleep(0.2)


def with_the_model(page):
    heading("Page, default model", "Draft, s", "Finished, s", "Peak of server and worker so far, GB")
    with server_process() as (link, server):

        def article(name, skip):
            page.goto(f"{link}&from=Upload")
            draft = upload(page, text_of(3000, skip))
            row(name, draft, draft + timed(until_written, page, "views by")[1], peak(server))

        article("3,000 words, with the model to load", 20)
        article("3,000 words", 21)
        with dataset_run():
            article("3,000 words, beside a dataset run", 22)
        for size in DOCUMENTS:
            page.goto(at(link, "multiple_documents", "documents=Your+own"))
            draft = upload(page, *cluster_of(size, skip=60 + size))
            row(f"{size} documents", draft, draft + timed(until_written, page, "with 3M")[1], peak(server))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        os.environ["GISTLAB_HOME"] = scratch
        os.environ.pop("GISTLAB_DATABASE_URL", None)
        for measure in (without_a_model, with_the_model):
            measure(tab := browser.new_page(viewport={"width": 1440, "height": 900}))
            tab.close()
