"""Ctrl-C, a closed pipe, a full disk, a lost database and a shared home folder, as the commands meet them."""

import json
import os
import re
import socket
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import SAMPLES, until
from faults import assert_fails_with, assert_stops_on_ctrl_c, full_disk, posix_only
from playwright.sync_api import expect
from running_app import free_port
from sqlalchemy import text
from studies import made_study

from gistlab import settings
from gistlab.study.database import StoreError
from gistlab.study.store import Store

ARTICLE = SAMPLES / "salt-marsh.txt"
# Runs gistlab, and presses Ctrl-C as a module is imported, in a way that is put in the braces.
PRESSING = """
import signal, sys
def press():
    signal.raise_signal(signal.SIGINT)
def mangle():
    try: press()
    except KeyboardInterrupt: pass
    raise ImportError("numpy failed to import")
class Finalized:
    def __del__(self): press()
sys.addaudithook(lambda event, facts: event == "import" and facts[0] == "{}" and {}())
from gistlab.cli.main import main
main()
"""


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    """Far more than any test waits for."""
    record = {"document": ARTICLE.read_text("utf-8"), "reference": "The sea covers a field."}
    (path := tmp_path_factory.mktemp("data") / "many.jsonl").write_text((json.dumps(record) + "\n") * 2000)
    return path


@posix_only
@pytest.mark.parametrize(
    ("module", "way"), [("typer", "press"), ("numpy", "press"), ("numpy", "mangle"), ("numpy", "Finalized")]
)
def test_ctrl_c_while_a_library_loads_gives_no_traceback(start, module, way):
    process = start("summarize", ARTICLE, "--model", "none", launcher=["-c", PRESSING.format(module, way)])
    written, said = process.communicate()
    assert (process.returncode, written, said) == (130, "", "Stopped.\n")


@posix_only
@pytest.mark.parametrize("name", ["summarize", "multi"])
def test_ctrl_c_stops_a_dataset_after_whole_lines(start, records, name):
    process = start(name, records, "--model", "none", "--json")
    assert json.loads(process.stdout.readline())["summary"]
    assert_stops_on_ctrl_c(process)


@posix_only
def test_ctrl_c_stops_an_evaluation_and_keeps_what_was_done(start, records, tmp_path):
    process = start("evaluate", records, "--system", "extractive", "--out", tmp_path)
    done = until(lambda: b"".join(part.read_bytes() for part in tmp_path.glob("parts/*.jsonl")))
    assert "To go on" in assert_stops_on_ctrl_c(process)
    assert (tmp_path / "parts" / "0.jsonl").read_bytes().startswith(done)


@posix_only
def test_two_servers_share_a_new_home_and_ctrl_c_ends_them_and_their_workers(
    start, page, tmp_path, tiny_model
):
    servers = [start("serve", "--no-browser", "--port", free_port(), GISTLAB_HOME=tmp_path) for _ in "ab"]
    links = [server.stdout.readline().split()[-1] for server in servers]
    assert {link.split("token=")[1] for link in links} == {(tmp_path / "token").read_text()}
    Store(f"sqlite:///{tmp_path / 'studies.sqlite'}").create(made_study(name="Seen from both"))
    for link in links:
        page.goto(link.replace("/?", "/studies?"))
        expect(page.get_by_text("Seen from both").first).to_be_attached()
    page.goto(f"{links[0]}&model={tiny_model}")
    # Each shows that a worker has started. A fast one may load the model between two looks.
    started = re.compile(r"Loading the model|Writing views|with \d+ views? by")
    expect(page.get_by_text(started).first).to_be_visible()
    assert [assert_stops_on_ctrl_c(server).strip() for server in servers] == ["Stopped."] * 2


def test_a_new_database_waits_for_another_server_that_is_making_it(tmp_path):
    other = sqlite3.connect(path := tmp_path / "studies.sqlite", check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.3, other.close).start()
    assert Store(f"sqlite:///{path}").studies() == []


def test_those_who_start_together_get_one_private_token(tmp_path, monkeypatch):
    monkeypatch.setenv("GISTLAB_HOME", str(tmp_path))
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: settings.token(), range(8)))) == 1
    assert os.name == "nt" or stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600


@posix_only
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_ends_a_command_in_silence(start, records, form):
    process = start("summarize", records, "--model", "none", *form)
    process.stdout.readline()
    process.stdout.close()
    # As text, each record that was written before the pipe closed has its scores on standard error.
    said = [line for line in process.stderr if form or not line.startswith("rouge1 ")]
    assert (said, process.wait()) == ([], 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_results_that_cannot_be_written_get_one_sentence(start):
    program = "import os; os.dup2(os.open('/dev/full', os.O_WRONLY), 1); import gistlab.__main__"
    assert_fails_with(start("score", ARTICLE, ARTICLE, launcher=["-c", program]), "No space left")


@posix_only
def test_a_full_disk_gets_one_sentence_from_the_server(start, tmp_path):
    with full_disk():
        process = start("serve", "--no-browser", "--port", free_port(), GISTLAB_HOME=tmp_path)
    assert_fails_with(process, "Cannot keep the token", "too large")


@posix_only
def test_an_evaluation_that_filled_the_disk_goes_on_later(start, command, records, tmp_path):
    with full_disk(room=10_000):
        process = start(
            "evaluate",
            records,
            "--system",
            "lead",
            "--limit",
            20,
            "--out",
            tmp_path,
            PYTHONDONTWRITEBYTECODE=1,
        )
    assert_fails_with(process, str(tmp_path), "too large")
    assert command("evaluate", "--out", tmp_path).returncode == 0
    assert len((tmp_path / "summaries.jsonl").read_text("utf-8").splitlines()) == 20


@posix_only
def test_a_study_that_does_not_fit_the_disk_leaves_the_others_whole(tmp_path):
    store = Store(f"sqlite:///{tmp_path / 'studies.sqlite'}")
    first = store.create(made_study())
    with full_disk(), pytest.raises(StoreError, match="cannot be used"):
        store.create(made_study())
    assert [study.id for study, _ in store.studies()] == [first.id]


def test_a_database_out_of_reach_gets_one_sentence_without_its_password(start):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for port, cause in ((closed.getsockname()[1], "cannot be used"), ("port", "well-formed")):
            url = f"postgresql://ann:secret@127.0.0.1:{port}/studies"
            with pytest.raises(StoreError, match=cause) as raised:
                Store(url)
            assert "secret" not in str(raised.value)
        assert_fails_with(start("study", "list", GISTLAB_DATABASE_URL=url), "GISTLAB_DATABASE_URL")


@posix_only
def test_a_database_that_goes_away_takes_no_writes_until_it_is_back(database, tmp_path):
    store = Store(database)
    study = store.create(made_study())
    if database.startswith("sqlite"):
        (away := tmp_path / "away").hardlink_to(path := tmp_path / "studies.sqlite")
        path.unlink()
        with pytest.raises(StoreError, match="moved, replaced or deleted"):
            store.set_state(study.id, "open")
        away.rename(path)
    else:
        with pytest.raises(StoreError, match="cannot be used"), store.locked(study.id) as (session, row):
            row.state = "open"
            session.execute(text("SELECT pg_terminate_backend(pg_backend_pid())"))
    assert store.study(study.id).state == "draft"
    assert store.set_state(study.id, "open").state == "open"
