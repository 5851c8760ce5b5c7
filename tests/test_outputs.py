"""The cache of what models wrote may forget, but never fails its caller or gives another text."""

import random
import sqlite3

import pytest
from faults import full_disk, posix_only
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gistlab import summarize
from gistlab.engine import outputs
from gistlab.engine.outputs import open_outputs

TEXTS = {f"key {n}": f"Text number {n}. " * 3**n for n in range(9)}  # the longest get files of their own


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GISTLAB_HOME", str(tmp_path))
    return tmp_path / "outputs"


def fill(texts=TEXTS):
    with open_outputs() as cache:
        for key, text in texts.items():
            cache.set(key, text)


def kept(keys=TEXTS):
    with open_outputs() as cache:
        return {key: text for key in keys if (text := cache.get(key)) is not None}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**6), st.sampled_from([b"", b"\0" * 300, b"x" * 3000, b"\xff" * 300]))
def test_damage_never_gives_a_wrong_text_and_the_cache_recovers(tmp_path_factory, monkeypatch, seed, damage):
    monkeypatch.setenv("GISTLAB_HOME", str(home := tmp_path_factory.mktemp("damaged")))
    fill()
    chance = random.Random(seed)
    for path in sorted((path for path in home.rglob("*") if path.is_file()), key=lambda p: p.stat().st_size):
        with path.open("r+b") as file:
            file.seek(chance.randrange(path.stat().st_size))
            file.write(damage) if damage else file.truncate()
    assert kept().items() <= TEXTS.items()
    fill()
    fill()
    assert kept() == TEXTS


def test_a_summary_is_the_same_after_damage_which_is_told_once(folder, tiny_model, article, caplog):
    before = summarize(article, model=tiny_model, views=2)
    (folder / "cache.db").write_bytes(b"not a database" * 100)
    assert summarize(article, model=tiny_model, views=2).views == before.views
    assert caplog.messages == [f"The cache in {folder} was damaged, and has been emptied."]


@posix_only
def test_a_full_disk_costs_only_the_new_texts(caplog):
    fill()
    with full_disk():
        fill({"new": "A text.", "newer": "Another."})
    assert len(caplog.messages) == 1 and "Going on without the cache" in caplog.text
    assert kept() == TEXTS


def test_a_locked_cache_is_left_as_it_is(folder, monkeypatch, caplog):
    monkeypatch.setattr(outputs, "_WAIT_SECONDS", 0.01)
    fill()
    with open_outputs() as cache:
        assert cache.get("key 0")
        (other := sqlite3.connect(folder / "cache.db")).execute("BEGIN IMMEDIATE")
        cache.set("new", "A text.")
        other.close()
    assert "it is locked" in caplog.text and kept() == TEXTS


def test_it_stays_within_its_limit_and_keeps_the_newest(folder, monkeypatch):
    monkeypatch.setattr(outputs, "_BYTES", 300_000)
    fill(texts := {str(n): f"{n:5}" * 1000 for n in range(300)})
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 400_000
    assert "299" in kept(texts) and "0" not in kept(texts)
