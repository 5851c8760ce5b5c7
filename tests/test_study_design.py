import json
import math
import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from clusters import COOKIES, FERRY
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import answer, guessing, join, made_study, summary

from gistlab.errors import InputError
from gistlab.study.database import IN_MEMORY
from gistlab.study.definition import make_settings, parse_criteria
from gistlab.study.design import design, spoil
from gistlab.study.looks import giveaways
from gistlab.study.materials import Recipe, add_summaries, is_sheet, left_out, make_items, read_records
from gistlab.study.store import Store
from gistlab.systems import SYSTEMS
from gistlab.text.datasets import Record

SHEET = "id,document,ours,theirs\na,A source.,One summary.,Another one.\nb,More text.,A third.,A fourth.\n"


def items_of(folder, text, name="sheet.csv", **recipe):
    (folder / name).write_text(text)
    return make_items(read_records(folder / name), Recipe(**recipe), is_sheet(folder / name))


@given(st.integers(2, 10), st.integers(1, 30), st.integers(0, 99))
def test_every_item_shows_every_system_and_the_design_is_balanced(count, items, seed):
    systems = [f"s{n}" for n in range(count)]
    tasks = made_study(items, systems, seed=seed, checks=0).tasks
    assert {len(set(task.options)) for task in tasks} == {min(count, 4)}
    assert len({(task.item, name) for task in tasks for name in task.options}) == items * count
    shown = Counter(name for task in tasks for name in task.options).values()
    met = Counter(pair for task in tasks for pair in combinations(sorted(task.options), 2))
    meetings = [met[pair] for pair in combinations(systems, 2)]
    assert max(shown) - min(shown) <= 1 and max(meetings) - min(meetings) <= 4


@settings(max_examples=15)
@given(
    st.integers(2, 6),
    st.integers(1, 4),
    st.integers(1, 4),
    st.integers(1, 6),
    st.integers(0, 2),
    st.randoms(),
)
def test_however_volunteers_take_turns_tasks_and_places_are_covered_evenly(
    count, items, judgements, most, checks, chance
):
    fields = {"judgements": judgements, "per_volunteer": most, "checks": checks}
    definition, store = made_study(items, [f"s{n}" for n in range(count)], **fields), Store(IN_MEMORY)
    study, real = store.create(definition, "open"), definition.real_tasks
    working = [join(store, study, str(number)) for number in range(4)]
    while working:
        if (screen := (visit := chance.choice(working)).resume()).name == "task":
            answer(visit, screen, guessing(0))
        else:
            working.remove(visit)
    given = [volunteer.assignments for volunteer in store.archive(study.id).volunteers]
    covered = Counter(a.task for own in given for a in own if not a.is_check)
    assert max(covered.values()) <= judgements
    for own in given:
        tasks = {a.task for a in own if not a.is_check}
        assert len(tasks) <= most and len(own) - len(tasks) == (len(definition.tasks) - real) * bool(tasks)
        assert len(tasks) == most or all(covered[task] == judgements for task in set(range(real)) - tasks)
    places = Counter((a.task, *place) for own in given for a in own for place in enumerate(a.shown))
    for (task, _, _), times in places.items():
        assert task >= real or times <= math.ceil(covered[task] / min(count, 4))


@given(st.lists(st.sampled_from(["a", "a (2)", "a (3)", "b", ""]), min_size=1, max_size=6))
def test_documents_that_share_an_id_stay_apart(ids):
    items = [made_study(1).items[0].model_copy(update={"id": id}) for id in ids]
    made = [item.id for item in design(items, make_settings()).items]
    assert len(set(made) - {""}) == len(ids) and set(ids) - {""} <= set(made)


def test_too_much_text_is_refused_however_the_study_is_made():
    item = made_study(1).items[0].model_copy(update={"documents": ("word " * 200_000,)})
    with pytest.raises(InputError, match="40,000,000 characters"):
        design([item] * 41, make_settings())


def test_a_spoiled_summary_is_as_long_and_repeats_itself(abstract):
    spoiled = spoil(abstract, random.Random(0)).split()
    assert len(spoiled) == len(abstract.split()) and spoiled[:10] == spoiled[10:20] != abstract.split()[:10]


def test_a_sheet_and_a_dataset_give_the_same_items(tmp_path):
    items = items_of(tmp_path, SHEET)
    assert items[0].summaries == {"ours": "One summary.", "theirs": "Another one."}
    lines = [json.dumps(item.model_dump(include={"id", "documents", "summaries"})) for item in items]
    assert items_of(tmp_path, "\n".join(lines), "set.jsonl") == items


@pytest.mark.parametrize(
    ("text", "recipe", "message"),
    [
        (SHEET + "c,Text.,,Fine.", {}, r'Missing summary by "ours" in record 3 \(line 4\)'),
        (SHEET + "c,Text.,#N/A,Fine.", {}, 'Missing summary by "ours"'),
        (SHEET + "a,Text.,Fine.,Fine.", {}, r'Duplicate id "a" in record 3 \(line 4\).*record 1 \(line 2\)'),
        (SHEET.replace(".\n", ".,0.4\n").replace("theirs", "theirs,rouge"), {}, 'Unknown column "rouge" in'),
        (SHEET.replace(".\n", ".,checked\n").replace("theirs", "theirs,note"), {}, 'Unknown column "note"'),
        (SHEET.replace("theirs", "Ours"), {}, 'two columns named "ours"'),
        (SHEET, {"without": ("ours",)}, "this one has 1"),
        (SHEET, {"add": ("bart",)}, '"bart" is neither'),
        (SHEET, {"add": ("seq2seq",), "model": "none"}, "needs a model"),
        (SHEET, {"add": ("extractive:reference",)}, "Missing reference in record 1"),
        (SHEET, {"add": ("lead",), "budget": 0}, "A budget is from 1"),
        (SHEET, {"kind": "main-document", "add": ("blend:main=1",)}, "chooses the main document"),
        (SHEET, {"add": ("factorsum",), "model": "none"}, "needs a model"),
        (SHEET, {"kind": "main-document"}, "two or more different reports"),
    ],
)
def test_problems_are_reported_with_their_row(tmp_path, text, recipe, message):
    with pytest.raises(InputError, match=message):
        items_of(tmp_path, text, **recipe)


@pytest.mark.parametrize(
    ("column", "text", "doubt"),
    [
        ("Reviewer's notes", summary("{}", 2), "its name"),
        ("extra", "Event number {}", "its texts have about 3 words"),
        ("extra", summary(0, 2), "it has the same text"),
    ],
)
def test_a_column_of_titles_or_notes_is_a_system_only_if_the_researcher_says_so(
    tmp_path, column, text, doubt
):
    rows = [
        {"document": f"Source {n}.", "ours": summary(n, 0), "theirs": summary(n, 1), column: text.format(n)}
        for n in range(3)
    ]
    sheet = pd.DataFrame(rows).to_csv(index=False)
    with pytest.raises(InputError, match=f'Unknown column "{column}" in record 1 .*: {doubt}'):
        items_of(tmp_path, sheet)
    assert len(items_of(tmp_path, sheet, without=(column,))[0].summaries) == 2
    kept = items_of(tmp_path, sheet, keep=(column,))
    lines = [json.dumps(item.model_dump(include={"id", "documents", "summaries"})) for item in kept]
    assert column in kept[0].summaries and items_of(tmp_path, "\n".join(lines), "set.jsonl") == kept


@pytest.mark.parametrize("cluster", [False, True])
def test_every_system_gets_the_same_budget_and_a_name_that_says_what_ran(article, cluster):
    half = len(article) // 2
    record = Record("a", (article[:half], article[half:]) if cluster else (article,), ("Street trees.",))
    recipe = Recipe(add=("blend", "lead", "extractive:lead", "extractive:reference"), model="none")
    *_, (_, (item,)) = add_summaries(make_items([record], recipe), recipe)
    budget = 260 if cluster else 200
    assert all(budget - 40 < len(text.split()) <= budget for text in item.summaries.values())
    assert "blend:model=none" in item.summaries
    assert recipe.provenance().endswith("The reference was used by extractive:reference.")


def test_the_manual_names_every_system():
    manual = (Path(__file__).parents[1] / "docs" / "studies.md").read_text(encoding="utf-8")
    assert [name for name in SYSTEMS if f"`{name}" not in manual] == []


def test_only_documents_that_could_be_the_main_one_are_drawn_or_shown():
    records = [
        Record("a", (COOKIES, FERRY[0], "", FERRY[1], FERRY[0])),
        Record("b", (COOKIES, FERRY[0]), place="row 3"),
    ]
    items = make_items(records, Recipe("main-document"))
    assert [(item.documents, item.main in (1, 2)) for item in items] == [(FERRY[:2], True)]
    assert left_out(records, items)[0].startswith("Left out row 3")


def test_bad_settings_get_one_sentence():
    with pytest.raises(InputError, match='"judgements" is not valid'):
        make_settings(judgements=0)
    with pytest.raises(InputError, match="same name"):
        make_settings(criteria=parse_criteria(["Focus: a", "focus: b"]))


def test_the_researcher_is_told_of_looks_that_unblind():
    plain = made_study()
    assert list(giveaways(plain)) == []
    odd = {"odd": 2 * summary(0, 0).lower().replace(".", " . ")}
    items = [item.model_copy(update={"summaries": item.summaries | odd}) for item in plain.items]
    warnings = " ".join(giveaways(design(items, make_settings(instructions="One is by bison-net."))))
    for expected in ("differ in length", "odd are in lower case", "odd have spaces", "name bison-net"):
        assert expected in warnings


def test_real_systems_summaries_and_two_of_gistlabs_make_a_study(data):
    recipe = Recipe(add=("extractive", "lead"))
    items = make_items(read_records(data / "long/pubmed_with_systems.jsonl.gz", 2), recipe)
    *_, (_, items) = add_summaries(items, recipe)
    assert design(items, make_settings()).systems == ["bigbird-pegasus", "longt5", "extractive", "lead"]


def test_the_commands_create_open_list_close_export_and_import(command, tmp_path):
    def study(*arguments):
        return command("study", *arguments, GISTLAB_HOME=str(tmp_path), HF_HUB_OFFLINE="1")

    (sheet := tmp_path / "pilot.csv").write_text(SHEET)
    failed = study("create", sheet, "--system", "factorsum", "--model", tmp_path)
    assert (failed.returncode, failed.stderr) == (2, f"The model {tmp_path} has no config.json.\n")
    made = json.loads(study("create", sheet, "--draft", "--json").stdout)
    assert made["state"] == "draft" and made["link"] in study("open", made["id"]).stdout
    assert "is closed" in study("close", made["id"]).stdout
    study("export", made["id"], "--out", tmp_path / "study.json")
    study("import", tmp_path / "study.json")
    assert study("list").stdout.count("closed  0 of 10     pilot") == 2
