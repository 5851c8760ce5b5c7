import os
import socket

import pytest
from conftest import SAMPLES, until
from faults import assert_fails_with, assert_stops_on_ctrl_c, full_disk, posix_only
from mock_hub import FILES, MODEL, WEIGHTS, mock_hub

SUMMARIZE = ["summarize", SAMPLES / "salt-marsh.txt", "--model"]
FETCH = ["-c", "import sys; from gistlab.engine.checkpoint import fetch; print(fetch(sys.argv[1]))"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with mock_hub() as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path))  # which holds no token
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        yield running


def leftovers(cache):
    return list(cache.rglob("*.incomplete"))


def test_an_unknown_model_gets_one_sentence_and_no_extract(hub, command):
    result = command(*SUMMARIZE, "nobody/nothing")
    assert (result.returncode, result.stdout) == (2, "")
    (sentence,) = result.stderr.splitlines()
    assert "nobody/nothing is neither a folder nor a model" in sentence


def test_no_network_gets_one_sentence_and_no_extract(hub, command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = command(*SUMMARIZE, MODEL, HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert (result.returncode, result.stdout) == (2, "")
    (sentence,) = result.stderr.splitlines()
    assert "cannot be reached" in sentence


def test_a_download_that_broke_off_is_completed_and_then_needs_no_hub(hub, start, tmp_path):
    hub.fault = "broken"
    assert_fails_with(start(*SUMMARIZE, MODEL), MODEL, "connection broke")
    (killed := next(tmp_path.glob("*/blobs")) / "a.incomplete").touch()
    os.utime(killed, (0, 0))
    (anothers := killed.with_name("b.incomplete")).touch()

    hub.fault, hub.sent = None, []
    for _ in range(2):
        folder = start(MODEL, launcher=FETCH).communicate()[0].strip()
        assert (tmp_path / folder / WEIGHTS).read_bytes() == FILES[WEIGHTS]
    assert hub.sent == [WEIGHTS] and leftovers(tmp_path) == [anothers]


@posix_only
def test_ctrl_c_ends_a_download_and_leaves_no_part_of_it(hub, start, tmp_path):
    hub.fault = "endless"
    process = start(*SUMMARIZE, MODEL)
    until(lambda: WEIGHTS in hub.sent)
    assert_stops_on_ctrl_c(process)
    assert not leftovers(tmp_path)


@posix_only
def test_a_full_disk_is_not_blamed_on_the_network(hub, start, tmp_path):
    with full_disk(room=100_000):
        process = start(*SUMMARIZE, MODEL, PYTHONDONTWRITEBYTECODE=1)
    assert_fails_with(process, MODEL, "could not be stored", "too large")
    assert not leftovers(tmp_path)
