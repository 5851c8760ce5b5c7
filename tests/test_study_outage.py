"""A PostgreSQL of these tests' own, which stops without warning and starts again."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect
from running_app import server
from studies import finish, join, made_study, stored
from study_browser import address, heading, press, step, type_choices, work_until

from gistlab.study.store import Store

PG_CTL = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
pytestmark = pytest.mark.skipif(not PG_CTL or os.name != "posix", reason="PostgreSQL is not installed")
UNUSABLE = "The studies' database cannot be used"


class Postgres:
    def __init__(self, folder):
        self.folder, self.url = folder, f"postgresql://gistlab@/postgres?host={folder}"
        self.user = "postgres" if os.getuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)
        self.control("initdb", "-o", "--username=gistlab --auth=trust --encoding=UTF8 --locale=C --no-sync")

    def control(self, *words):
        command = [PG_CTL, "--silent", "--pgdata", "data", *words]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True)

    def start(self):
        self.control("start", "--log", "log", "-o", f"-c listen_addresses= -k {self.folder}")

    def stop(self):
        self.control("stop", "--mode", "immediate")

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


@pytest.fixture(scope="module")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        (own := Postgres(folder)).start()
        yield own
        own.stop()


@pytest.fixture(scope="module")
def link(postgres):
    with server(GISTLAB_DATABASE_URL=postgres.url) as running:
        yield running.replace("/?", "/studies?")


def test_a_volunteer_and_the_researcher_are_told_and_carry_on_where_they_were(page, postgres, link):
    store = Store(postgres.url)
    study, draft = store.create(made_study(2, checks=0), "open"), store.create(made_study())
    finish(join(store, study, "early"))
    results, form, late = (page.context.new_page() for _ in range(3))
    results.goto(f"{link}&study={study.id}")
    expect(results.get_by_text("2 of 10 judgements")).to_be_visible()
    form.goto(f"{link}&study={draft.id}")
    form.get_by_role("textbox", name="Name").fill("Typed before the fault")
    page.goto(address(link.replace("/studies?", "/?"), study))
    work_until(page, "Item 1")
    type_choices(page, [1, 2])

    with postgres.away():
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("could not be saved")
        expect(page.locator("input:checked")).to_have_count(10)
        late.goto(page.url)
        expect(late.get_by_role("alert")).to_contain_text("cannot be reached just now")
        press(form, "Save the settings")
        for tab in (form, results):
            expect(tab.get_by_role("alert").first).to_contain_text(UNUSABLE)
        expect(results.get_by_role("region", name="Scores")).to_be_visible()
        assert page.request.get(link.split("/studies")[0] + f"/export/{study.id}/study").status == 503

    step(page)
    press(late, "Try again")
    expect(heading(late)).to_have_text("Item 2 of 2")
    expect(results.get_by_text("3 of 10 judgements")).to_be_visible()
    for tab in (form, results):
        expect(tab.get_by_text(UNUSABLE)).to_have_count(0)
    expect(form.locator("[data-testid=stText]", has_text="Typed before the fault")).to_be_visible()
    assert store.study(draft.id).name == "Typed before the fault"
    assert [a.choices[0] for a in stored(store, study)][2:] == [(1, 2)]


def test_a_command_says_so_in_one_sentence_and_spares_an_earlier_export(postgres, command, tmp_path):
    study = Store(postgres.url).create(made_study(name="Kept"))
    (out := tmp_path / "study.json").write_text("earlier")
    export = ["study", "export", study.id, "--out", out]
    with postgres.away():
        failed = command(*export, GISTLAB_DATABASE_URL=postgres.url)
    assert (failed.returncode, failed.stderr.count("\n"), out.read_text()) == (2, 1, "earlier")
    assert failed.stderr.startswith(UNUSABLE)
    command(*export, GISTLAB_DATABASE_URL=postgres.url)
    assert json.loads(out.read_text())["definition"]["settings"]["name"] == "Kept"
