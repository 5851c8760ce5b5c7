"""A real server and a real browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from playwright.sync_api import sync_playwright

APP = Path(__file__).parents[1] / "app.py"
SERVE = [sys.executable, "-m", "gistlab", "serve", "--no-browser", "--port"]
STREAMLIT_RUN = [sys.executable, "-m", "streamlit", "run", str(APP), "--server.port"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def server_process(command=SERVE, *flags, folder=None, port=None, **environment):
    """Yields the researcher's link, as the server prints it, and the server's process."""
    port = port or free_port()
    words = [*command, str(port), *flags]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, text=True, env=os.environ | environment, cwd=folder
    ) as process:
        try:
            link = next(line.split()[-1] for line in process.stdout if "?token=" in line)
            for _ in range(100):
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/_stcore/health"):
                    break
                time.sleep(0.1)
            yield link, process
        finally:
            process.terminate()


@contextmanager
def server(*arguments, **options):
    """Yields the researcher's link."""
    with server_process(*arguments, **options) as (link, _):
        yield link


@contextmanager
def chromium():
    """The Chromium or Chrome on PATH, or else Playwright's own, which is downloaded once."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        subprocess.run(
            [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"], check=True
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser
        browser.close()
