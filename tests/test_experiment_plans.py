"""That a row is what it says: its budget, its system, its dataset and its length."""

import pandas as pd
import pytest
from experiments import clusters, csv_rows, dataset, documents, json_lines, run_on
from typer.testing import CliRunner

from gistlab.cli.commands import app
from gistlab.errors import InputError
from gistlab.experiments.curves import lines
from gistlab.experiments.data import digest
from gistlab.experiments.judging import as_study
from gistlab.experiments.presets import PRESETS, Preset
from gistlab.experiments.runner import evaluate
from gistlab.experiments.setup import make_setup
from gistlab.experiments.statistics import results_table
from gistlab.factorsum.guidance import GUIDANCES, Guidance
from gistlab.study.materials import Recipe, add_summaries, make_items
from gistlab.systems import SYSTEMS, System
from gistlab.systems.names import variants
from gistlab.text.datasets import Record, read_dataset
from gistlab.text.sentences import split_sentences, tokenize_like_benchmarks

pytestmark = pytest.mark.usefixtures("no_pictures")


def sheet(folder, records, **columns):
    rows = {"document": [r["document"] for r in records], "reference": [r["reference"] for r in records]}
    pd.DataFrame(rows | columns).to_csv(folder / "sheet.csv", index=False)
    return str(folder / "sheet.csv")


@pytest.mark.parametrize(("parts", "budget"), [(1, 200), (2, 260)])
def test_by_default_every_system_gets_the_budget_that_its_row_states(parts, budget, article, tmp_path):
    sentences = split_sentences(article)
    record = {"documents": [" ".join(sentences[n::parts]) for n in range(parts)]}
    systems = ["extractive", "extractive:lead", "blend:model=none", "factorsum:model=none", "lexrank"]
    for row in results_table(run_on(tmp_path, [record], systems=systems)).itertuples():
        assert budget - 30 < row.words <= budget == row.budget, row.system


def test_a_column_named_like_one_of_gistlabs_systems_is_the_column(tmp_path):
    path = sheet(tmp_path, documents(1), textrank=["What the column holds."])
    (run,) = evaluate(make_setup(datasets=[path], systems=["textrank"]), tmp_path / "out")
    assert run.outcome(0).summary(0) == "What the column holds."


def test_a_summary_column_beside_the_references_is_a_system_and_is_signed(tmp_path):
    records = documents(3)
    ours = [record["summaries"]["ours"] for record in records]
    path = sheet(tmp_path, records, reference=[ours[0], "NA", ""], summary=ours)
    setup = make_setup(datasets=[path], systems=["summary"])
    (run,) = evaluate(setup, tmp_path / "out")
    assert [line["rouge1"] for line in json_lines(run.folder / "summaries.jsonl")] == [100, None, None]
    assert 'The reference is read from "reference", and not from "summary".' in run.plan.notes
    sheet(tmp_path, records, reference=[ours[0], "NA", ""], summary=ours[::-1])
    with pytest.raises(InputError, match="holds a run that differs"):
        evaluate(setup, tmp_path / "out")


def test_a_record_keeps_the_digest_that_saved_runs_hold(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,document,reference,summary,ours,notes\na,A.,B.,C.,D.,NA\n")
    assert digest(next(read_dataset(path, sheet=True))) == "c6481f44d0ca71bf"


def test_repeated_ids_are_told_and_stay_apart_in_the_files_and_in_a_study(tmp_path):
    run = run_on(tmp_path, [record | {"id": "a"} for record in documents(2)], systems=["ours", "theirs"])
    lines = json_lines(run.folder / "summaries.jsonl")
    assert [(line["id"], line["record"]) for line in lines[::2]] == [("a", 1), ("a", 2)]
    assert any(note.startswith("Ids repeat") for note in run.plan.notes)
    assert [item.id for item in as_study(run).items] == ["a", "a (2)"]


@pytest.mark.parametrize("name", ["summarize", "multi"])
def test_a_command_tells_once_how_its_dataset_was_read(command, tmp_path, name):
    path = sheet(tmp_path, documents(3), id=["a"] * 3, summary=["Mine."] * 3)
    result = command(name, path, "--model", "none")
    assert result.stderr.count("Ids repeat") == result.stderr.count('not from "summary"') == 1


def test_a_preset_joins_only_the_columns_that_hold_summaries(tmp_path, monkeypatch):
    monkeypatch.setitem(PRESETS, "joined", Preset("", "", lambda _: ["lead"], with_outputs=True))
    records = documents(2)
    ours = [record["summaries"]["ours"] for record in records]
    path = sheet(tmp_path, records, ours=ours, half=[ours[0], ""], title=["Trees and heat", "Shade in towns"])
    (run,) = evaluate(make_setup(datasets=[path], preset="joined"), tmp_path / "out")
    assert run.plan.systems == ["lead", "ours"] and not run.skipped
    assert any("half, title" in note for note in run.plan.notes)


def test_datasets_with_one_file_name_are_told_apart(tmp_path):
    for name in ("pubmed", "arxiv"):
        (tmp_path / name).mkdir()
    paths = [dataset(tmp_path / name, documents(1), "test.txt") for name in ("pubmed", "arxiv")]
    evaluate(make_setup(datasets=[*paths, dataset(tmp_path, documents(1))], systems=["lead"]), tmp_path / "o")
    names = [row["dataset"] for row in csv_rows(tmp_path / "o" / "matrix.csv")]
    assert names == ["pubmed/test.txt", "arxiv/test.txt", "data.jsonl"]


def test_on_tokenized_text_an_untokenized_output_is_counted_in_the_same_way(tmp_path):
    cased = ["Trees cool streets, parks and yards.", "They need water (and care)."]
    tokenized = [tokenize_like_benchmarks(sentence) for sentence in cased]
    outputs = {"cased": " ".join(cased), "tokenized": "\n".join(tokenized)}
    run = run_on(tmp_path, [{"document": "\n".join(tokenized), "summaries": outputs}], systems=[*outputs])
    assert run.values("words").tolist() == [[16, 16]]
    assert run.outcome(0).summary(0).split() == outputs["cased"].split()


def test_along_a_setting_a_system_stands_at_its_value_or_else_is_level(tmp_path):
    systems = ["factorsum:views=10,model=none", "factorsum:model=none,views=5", "lead"]
    run = run_on(tmp_path, documents(1), systems=systems)
    drawn = {line.name: line.points for line in lines(run.plan, results_table(run), "rouge1", "views")}
    assert {name: list(points["x"]) for name, points in drawn.items()} == {
        "factorsum:model=none": [5, 10],
        "lead": [5, 10],
    }
    assert drawn["lead"]["y"].nunique() == 1


def test_extractives_weight_means_the_same_on_clusters(tmp_path):
    assert not run_on(tmp_path, clusters(), systems=["extractive:weight=2"]).skipped


def test_records_that_share_an_id_stay_apart_in_a_study(tmp_path):
    run = run_on(tmp_path, [record | {"id": "a"} for record in documents(3)], systems=["lead", "ours"])
    assert len({item.id for item in as_study(run).items}) == 3


def test_a_new_guidance_that_reads_the_reference_gets_its_dagger(tmp_path, monkeypatch):
    monkeypatch.setitem(GUIDANCES, "peek", Guidance("Peek", "", reads="reference", strength=1))
    assert "extractive:peek" in variants()
    run = run_on(tmp_path, documents(2, 30), systems=["extractive", "extractive:peek"], budgets=[60])
    plain, peeking = csv_rows(run.folder / "results.csv")
    assert (plain["uses_reference"], peeking["uses_reference"]) == ("False", "True")
    assert float(peeking["rouge1"]) > float(plain["rouge1"])
    assert r"extractive:peek \dag{}" in (run.folder / "results.tex").read_text()


def test_a_new_system_is_one_function_and_one_entry(tmp_path, monkeypatch):
    def first_words(subject, settings):
        text = subject.texts[0 if settings.main == "auto" else settings.main - 1]
        return lambda budget: " ".join(text.split()[:budget])

    monkeypatch.setitem(SYSTEMS, "first", System(first_words, ("main",)))
    texts = clusters()[0]["documents"]
    run = run_on(tmp_path, clusters()[:1], systems=["first:main=2"], budgets=[5])
    assert run.outcome(0).summary(0).split() == texts[1].split()[:5]
    recipe = Recipe(add=("first", "lead"), budget=5)
    *_, (_, (item,)) = add_summaries(make_items([Record("a", tuple(texts))], recipe), recipe)
    assert item.summaries["first"].split() == texts[0].split()[:5]


def test_the_help_names_every_system_and_preset():
    text = "".join(CliRunner().invoke(app, ["evaluate", "--help"]).output.split())
    assert [name for name in (*SYSTEMS, *PRESETS) if name not in text] == []


@pytest.mark.parametrize("fields", [{"checkpoints": ["a"]}, {"advisors": ["ours", "theirs"]}])
def test_an_option_that_would_be_ignored_is_refused(fields, tmp_path):
    with pytest.raises(InputError, match="only for"):
        run_on(tmp_path, documents(1), systems=["lead"], **fields)
