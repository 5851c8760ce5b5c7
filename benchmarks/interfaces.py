"""Time and peak memory through Python, the command and the page in Chromium. Linux only."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import records, row

import gistlab
from gistlab.factorsum.analysis import Analysis, Reading, Wishes
from gistlab.factorsum.curves import budget_grid, curves

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from running_app import chromium, server

# Milliseconds from an action to the frame that shows its result.
TIME_ACTIONS = """async (root, kind) => {
  const slider = root.querySelector(".slider"), times = [];
  for (let i = 0; i < 30; i++) {
    const chips = root.querySelectorAll(".chips button:not(.missing)"), start = performance.now();
    if (kind === "drag") { slider.value = 30 + 17 * i; slider.dispatchEvent(new Event("input")); }
    else chips[i % chips.length].click();
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
    if (kind !== "drag") await new Promise((done) => setTimeout(done, 300));
  }
  return times;
}"""
SHOWS_SIZE = """(size) => [...document.querySelectorAll(".st-key-explorer *")].some(
  (node) => node.shadowRoot?.querySelector(".source-about")?.textContent.startsWith(size))"""


def text_of(words, skip=0):
    """Test articles from eLife, end to end, cut to this many words."""
    articles = [record.documents[0] for record in records("long/elife_test")]
    return " ".join("\n\n".join(articles[skip:] + articles).split(" ")[:words]) + "."


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments, text=""):
    """Seconds and peak gigabytes."""
    with tempfile.NamedTemporaryFile("r") as peak:
        words = ["/usr/bin/time", "-f", "%M", "-o", peak.name, sys.executable, "-m", "gistlab", *arguments]
        seconds = timed(
            lambda: subprocess.run(words, input=text.encode(), stdout=subprocess.DEVNULL, check=True)
        )
        return seconds, int(peak.read()) * 1024 / 1e9


def upload(page, text):
    """Seconds from choosing the file to its drawn summary and curve."""
    page.locator("input[type=file]").wait_for(state="attached")
    file = {"name": "article.txt", "mimeType": "text/plain", "buffer": text.encode()}
    start = time.perf_counter()
    page.locator("input[type=file]").set_input_files(file)
    page.wait_for_function(SHOWS_SIZE, arg=f"{len(text.split()):,} words", polling=20, timeout=60_000)
    return time.perf_counter() - start


def peak_of_server():
    """Of the server and its worker together, in gigabytes."""
    ours = [p for p in psutil.Process().children(recursive=True) if "gistlab" in " ".join(p.cmdline())]
    lines = [line for p in ours for line in Path(f"/proc/{p.pid}/status").read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e9


def draft_time():
    """What the server computes for a first draft: every guidance at every budget."""
    texts = [text_of(10_000, skip=3 * run) for run in range(5)]
    times = [
        timed(lambda t=t: curves(Analysis(Reading(t)), Wishes(), budget_grid(10_000, 200))) for t in texts
    ]
    row("Python: draft and curve, 10,000 words, s (median, worst)", statistics.median(times), max(times))


def page_times():
    with chromium() as browser:
        page, start = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
        with server() as link:
            page.goto(f"{link}&model=none")
            page.locator(".summary li").first.wait_for()
            row("Page: from `serve` to the first draft, s", time.perf_counter() - start)
            page.get_by_role("radio", name="Upload").click()
            for words, runs in ((10_000, 5), (300_000, 1)):
                times = [upload(page, text_of(words + run, skip=3 * run)) for run in range(runs)]
                row(
                    f"Page: upload to draft and curve, {words:,} words, s (median, worst)",
                    statistics.median(times),
                    max(times),
                )
                for kind in ("drag", "swap"):
                    times = page.locator(".explorer").evaluate(TIME_ACTIONS, kind)
                    row(
                        f"Page: a {kind}, {words:,} words, ms (median, worst)",
                        round(statistics.median(times)),
                        round(max(times)),
                    )
        with server() as link:
            page.goto(f"{link}&from=Upload")
            for run, name in enumerate(("with the model to load", "with the model loaded")):
                drafted = upload(page, text_of(3000 + run, skip=20 + run))
                finished = timed(
                    lambda: page.locator(".origin", has_text="views by").wait_for(timeout=300_000)
                )
                finished += timed(
                    lambda: page.get_by_role("progressbar").wait_for(state="detached", timeout=300_000)
                )
                row(f"Page: 3,000 words {name}, s (draft, all views)", drafted, drafted + finished)
            row(
                "Page: upload to draft and curve, 10,000 words, model on, s",
                upload(page, text_of(10_000, skip=30)),
            )
            page.get_by_role("button", name="Advisor").click()
            page.locator(".chips [aria-pressed=true]", has_text="Advisor").wait_for(timeout=600_000)
            row("Page: peak memory of server and worker, 10,000 words with the advisor, GB", peak_of_server())


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["GISTLAB_HOME"] = home  # an empty cache
        gistlab.summarize(text_of(300, skip=40), model="none")
        for words in (300, 3000, 30_000, 300_000):
            text = text_of(words)
            row(
                f"Python: no model, {words:,} words, s",
                timed(lambda text=text: gistlab.summarize(text, model="none")),
            )
        draft_time()
        row("Command: --help (s, GB)", *command("--help"))
        for words in (3000, 300_000):
            row(
                f"Command: no model, {words:,} words (s, GB)",
                *command("summarize", "-", "--model", "none", text=text_of(words)),
            )
        for name in ("default model", "again, cached"):
            row(f"Command: {name}, 3,000 words (s, GB)", *command("summarize", "-", text=text_of(3000)))
        page_times()


if __name__ == "__main__":
    main()
