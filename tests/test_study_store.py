"""Each test that takes `store` or `database` runs on SQLite and on PostgreSQL."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from running_app import server
from studies import SYSTEMS, answer, finish, guessing, join, made_study, stored
from volunteer_client import Tab

from gistlab.errors import InputError
from gistlab.study.archive import read_archive
from gistlab.study.database import StoreError
from gistlab.study.definition import Settings
from gistlab.study.export import export
from gistlab.study.results import Results
from gistlab.study.store import Store, link
from gistlab.study.tables import Base
from gistlab.study.visit import Visit

KEPT = Path(__file__).parent / "first_format"


@pytest.fixture
def store(database):
    yield (opened := Store(database))
    opened.engine.dispose()


def test_the_migrations_make_the_tables_that_the_code_expects(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_database_from_a_newer_version_is_refused(store, database):
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer gistlab"):
        Store(database)


def test_volunteers_at_once_cover_each_item_exactly_and_each_system_takes_each_place(store, database):
    study = store.create(made_study(6, judgements=4, per_volunteer=3, checks=0), "open")
    stores = [store, Store(database)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: finish(join(stores[n % 2], study, f"c{n}")), range(12)))
    places = Counter((a.task, *place) for a in stored(store, study) for place in enumerate(a.shown))
    assert len(places) == 6 * 4 * 4 and set(places.values()) == {1}


def test_a_volunteer_who_gets_few_tasks_still_gets_every_check(store):
    study = store.create(made_study(12, judgements=1), "open")
    late, quick = join(store, study, "late"), join(store, study, "quick")
    late.resume()
    finish(quick), finish(late)
    assert Results(store.archive(study.id)).volunteers["checks passed"].tolist() == [2, 2]


def test_a_drop_outs_item_goes_out_again_and_their_late_answer_is_still_kept(store, monkeypatch):
    study = store.create(made_study(1, judgements=1, checks=0), "open")
    slow, eager = join(store, study, "slow"), join(store, study, "eager")
    held = slow.resume()
    assert eager.resume().name == "full"
    later = time.time() + 31 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert finish(eager).name == answer(slow, held).name == "done"
    assert len(stored(store, study)) == 2


def test_a_volunteer_reaches_only_their_own_answers_and_only_whole_ones_are_kept(store):
    study = store.create(made_study(checks=0), "open")
    one, other = join(store, study, "one"), join(store, study, "other")
    screen = one.resume()
    with pytest.raises(InputError, match="out of date"):
        answer(other, screen)
    for choices in (None, [[0, 1]], [[0, 0]] * 5, [[0, 4]] * 5, [[-1, 0]] * 5, [["0", 1]] * 5, [[0]] * 5):
        with pytest.raises(InputError):
            answer(one, screen, choices=choices)
    store.set_state(study.id, "paused")
    with pytest.raises(InputError, match="not saved, because the study is paused"):
        answer(one, screen)
    assert stored(store, study) == []
    store.set_state(study.id, "open")
    answer(one, screen, comment="nul\x00 \ud83d é")
    assert [a.comment for a in stored(store, study)] == ["nul  é"]
    assert store.by_key("\x00") is None


def test_knowing_a_prolific_id_neither_shows_nor_deletes_its_owners_answers(store):
    study = store.create(made_study(), "open")
    owner = join(store, study, "laptop", pid := "5f" * 12)
    answer(owner, owner.resume())
    stranger = Visit(store, study, "elsewhere", pid)
    assert stranger.act({"kind": "back", "to": 1}).name == "consent"
    stranger.act({"kind": "withdraw"})
    assert Visit(store, study, "laptop", pid).resume().position == 2
    assert Visit(store, study, "laptop", "another").resume().name == "consent"


def test_every_write_to_a_study_is_counted_even_a_changed_answer(store):
    study = store.create(made_study(), "open")
    screen, counts = (visit := join(store, study, "one")).resume(), []
    for write in (
        lambda: answer(visit, screen),
        lambda: answer(visit, screen, guessing(0)),
        lambda: store.exclude(study.id, 1, "careless"),
        lambda: visit.act({"kind": "withdraw"}),
        lambda: store.archive(study.id),
    ):
        before = store.study(study.id).changes
        write()
        counts.append(store.study(study.id).changes - before)
    assert counts == [1, 1, 1, 1, 0]


def test_only_a_draft_can_be_changed(store):
    study = store.create(made_study())
    assert Visit(store, study, "early").act({"kind": "consent"}).name == "draft"
    store.revise(study.id, Settings(judgements=2))
    assert store.definition(store.set_state(study.id, "open")).settings.judgements == 2
    with pytest.raises(InputError, match="frozen"):
        store.revise(study.id, Settings())


def test_exclusion_is_reversible_and_listed_and_withdrawal_deletes(store):
    study = store.create(made_study(8), "open")
    leaver = join(store, study, "leaver")
    finish(leaver), finish(join(store, study, "a")), finish(join(store, study, "b"))
    finish(join(store, study, "careless"), lambda texts: [0, 1])
    before = Results(store.archive(study.id))
    assert before.volunteers["agreement"].idxmin() == 3
    assert before.volunteers["checks passed"].tolist()[:3] == [2, 2, 2]

    store.exclude(study.id, 4, "always A")
    leaver.act({"kind": "withdraw"})
    after = Results(store.archive(study.id))
    assert [(s.item, s.score, s.shown) for s in after.scores.scores[:1]] == [(SYSTEMS[0], 1, 16)]
    assert b"always A" in export(after, "answers") and b"v1" not in export(after, "answers")
    assert b"(v4: always A). 1 volunteer withdrew" in export(after, "methods")
    assert (len(stored(store, study)), store.studies()[0][1]) == (30, 16)
    store.exclude(study.id, 4, "")
    assert Results(store.archive(study.id)).judgements == 24


def test_an_exported_study_imports_with_the_same_answers(store):
    study = store.create(made_study(), "open")
    finish(join(store, study, "a"), guessing(0), comment="fine")
    join(store, study, "b").resume()
    data = export(Results(store.archive(study.id)), "study")
    copy = store.restore(read_archive(data, "study.json"))
    assert export(Results(store.archive(copy.id)), "study") == data.replace(b'"open"', b'"closed"')
    with pytest.raises(InputError, match=r"study\.json: Answer \d of v1 fits no task"):
        read_archive(data.replace(b'"task": 0', b'"task": 99'), "study.json")
    with pytest.raises(InputError, match="Two volunteers have the same number"):
        read_archive(data.replace(b'"number": 2', b'"number": 1'), "study.json")
    with pytest.raises(InputError, match="v1 has two answers in one place"):
        read_archive(data.replace(b'"position": 2', b'"position": 1'), "study.json")


def test_the_first_formats_export_still_imports(store):
    study = store.restore(read_archive((KEPT / "study.json").read_bytes(), "study.json"))
    assert export(Results(store.archive(study.id)), "answers") == (KEPT / "answers.csv").read_bytes()


def test_the_first_formats_database_still_opens_and_its_volunteers_resume(tmp_path):
    store = Store(f"sqlite:///{shutil.copy(KEPT / 'studies.sqlite', tmp_path)}")
    ((study, _),) = store.studies()
    assert export(Results(store.archive(study.id)), "answers") == (KEPT / "answers.csv").read_bytes()
    assert (visit := Visit(store, study, "halfway")).resume().position == 2
    assert finish(visit).name == "done"


def test_two_servers_share_a_study_and_store_an_answer_sent_to_both_once(store, database):
    study = store.create(made_study(checks=0), "open")

    async def work(first, second):
        one = await Tab(first).start()
        other = await Tab(second, one.cookie).open()
        while ticket := one.ticket:
            action = {"kind": "answer", "ticket": ticket, "choices": [[0, 1]] * 5}
            assert await asyncio.gather(one.act(**action), other.act(times=2, **action)) == ["", ""]

    # In a thread, since Playwright may hold this one's event loop.
    with (
        server(GISTLAB_DATABASE_URL=database) as a,
        server(GISTLAB_DATABASE_URL=database) as b,
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(asyncio.run, work(*(each.split("/?")[0] + link(study) for each in (a, b)))).result()
    assert sorted(a.task for a in stored(store, study)) == [0, 1, 2, 3]


def test_the_benchmarks_simulated_study_has_its_size_and_its_order(store, database, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    from study_sizes import simulated_study

    results = Results(store.archive(simulated_study(database, 200)))
    assert results.judgements == 200 and results.scores.scores[3].item == "system-d"


def test_every_answer_is_stored_once_although_the_server_is_killed(database):
    benchmark = Path(__file__).parents[1] / "benchmarks" / "study_load.py"
    flags = ["--volunteers=8", "--every=0.1", "--rounds=6", "--model=none", "--kill"]
    environment = os.environ | {"GISTLAB_DATABASE_URL": database}
    output = subprocess.check_output([sys.executable, benchmark, *flags], env=environment, timeout=200)
    assert b"Answers sent: 48. Each stored exactly once: True." in output
