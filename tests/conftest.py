import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from gistlab.settings import DEFAULT_MODEL

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SAMPLES = Path(__file__).parents[1] / "assets" / "samples"


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """The tests never touch the user's own cache, token or studies. Commands buffer as usual."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GISTLAB_HOME", str(folder := tmp_path_factory.mktemp("home")))
        for name in (
            "GISTLAB_TOKEN",
            "GISTLAB_PRECISION",
            "GISTLAB_PUBLIC_DEMO",
            "GISTLAB_PUBLIC_URL",
            "GISTLAB_DATABASE_URL",
            "PYTHONUNBUFFERED",
        ):
            patch.delenv(name, raising=False)
        yield folder


@pytest.fixture(scope="session")
def data():
    if "GISTLAB_TEST_DATA" not in os.environ:
        pytest.skip("GISTLAB_TEST_DATA is not set")
    return Path(os.environ["GISTLAB_TEST_DATA"])


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """The URL of an empty database of each kind. On PostgreSQL, it is a schema that is dropped afterwards."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'studies.sqlite'}"
        return
    if not (url := os.environ.get("GISTLAB_TEST_POSTGRES")):
        pytest.skip("GISTLAB_TEST_POSTGRES is not set")
    import psycopg

    schema = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"
        connection.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(scope="session")
def article():
    return (SAMPLES / "street-trees.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def abstract():
    return (SAMPLES / "street-trees.reference.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def backbone():
    """The real default model's folder, downloaded if need be."""
    from gistlab.engine.checkpoint import fetch

    return fetch(DEFAULT_MODEL)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, backbone):
    """A folder with a random BART that writes a few words of nonsense, in the real vocabulary."""
    from tiny_models import save_tiny_bart
    from transformers import AutoTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    save_tiny_bart(folder, seed=0, vocab_size=50265, positions=1024, eos_bias=9.0, min_length=10)
    AutoTokenizer.from_pretrained(backbone).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def command():
    """Runs `gistlab` in a process of its own."""

    def run(*arguments, stdin=None, **environment):
        words = [sys.executable, "-m", "gistlab", *map(str, arguments)]
        return subprocess.run(
            words, input=stdin, capture_output=True, encoding="utf-8", env=os.environ | environment
        )

    return run


@pytest.fixture
def start():
    """Starts `gistlab` as a terminal does, in a process group of its own. Whatever is left is killed."""
    started = []
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on ignoring it

    def run(*arguments, launcher=("-m", "gistlab"), **environment):
        words = [sys.executable, *launcher, *map(str, arguments)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = os.environ | {name: str(value) for name, value in environment.items()}
        started.append(
            subprocess.Popen(words, **pipes, encoding="utf-8", env=environment, start_new_session=True)
        )
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect
    from running_app import chromium

    expect.set_options(timeout=30_000)
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A new visitor's tab. Any error in the page's scripts fails the test."""
    context = browser.new_context(
        viewport={"width": 1440, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    )
    tab, errors = context.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    context.close()
    assert not errors


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing an experiment's plot takes longer than a small run."""
    monkeypatch.setattr("gistlab.experiments.export.pictures", lambda *given: (b"", b""))
