import pandas as pd
import pytest
from experiments import clusters, csv_rows, dataset, documents, run_on

from gistlab.errors import InputError
from gistlab.experiments.presets import PRESETS, Preset
from gistlab.experiments.runner import evaluate
from gistlab.experiments.setup import make_setup
from gistlab.experiments.statistics import results_table

pytestmark = pytest.mark.usefixtures("no_pictures")

ROWS = {
    "factorsum-guidance": 7 + 2,
    "factorsum-domains": 3,
    "factorsum-ensemble": 6,
    "factorsum-coverage": 15,
    "factorsum-sampling": 7,
    "factorsum-budgets": 4 * 15 + 2,
    "3m-baselines": 6,
    "3m-ablations": 5,
    "3m-input-length": 4,
}


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_runs_on_two_records(name, tiny_model, tmp_path):
    records = clusters() if name.startswith("3m") else documents(2)
    path, fields = dataset(tmp_path, records), {"budgets": [12]} if name.startswith("3m") else {}
    fields |= {
        "factorsum-guidance": {"validation": [dataset(tmp_path, documents(3)[2:], "val.jsonl")]},
        "factorsum-ensemble": {"advisors": ["ours", tiny_model]},
        "factorsum-domains": {
            "datasets": [path, dataset(tmp_path, records[::-1], "other.jsonl")],
            "checkpoints": [tiny_model],
            "advisors": [tiny_model],
        },
    }.get(name, {})
    runs = evaluate(
        make_setup(**{"datasets": [path]} | fields, preset=name, model=tiny_model), tmp_path / "out"
    )
    for run in runs:
        rows = csv_rows(run.folder / "results.csv")
        assert len(rows) == ROWS[name] and {row["documents"] for row in rows} == {"2"}
        for row in rows:
            if row["budget"] and "paper" not in row["system"]:
                assert float(row["words"]) <= int(row["budget"])
            assert (row["uses_reference"] == "True") == any(
                w in row["system"] for w in ("reference", "oracle")
            )
    assert len(runs[0].plan.corrections) == (7 if name == "factorsum-guidance" else 0)
    if name == "factorsum-domains":
        assert [row["dataset"] for row in csv_rows(tmp_path / "out" / "matrix.csv")][2:4] == [
            "data.jsonl",
            "other.jsonl",
        ]


@pytest.mark.parametrize("budgets", [None, [45]])
def test_the_fitted_correction_meets_the_budget_or_else_the_references_length(budgets, tmp_path, monkeypatch):
    systems = ["factorsum-paper:model=none,advisor,advisor=ours"]
    monkeypatch.setitem(PRESETS, "fitted", Preset("", "", lambda _: systems, correction="needed"))
    records = documents(6, 30)
    rows = [record | record["summaries"] for record in records]
    pd.DataFrame(rows).drop(columns="summaries").to_csv(path := str(tmp_path / "sheet.csv"), index=False)
    setup = make_setup(datasets=[path], preset="fitted", budgets=budgets, validation=[path])
    (run,) = evaluate(setup, tmp_path / "out")
    references = sum(len(record["reference"].split()) for record in records) / len(records)
    assert references > 60 and run.plan.cells[0].budget == (45 if budgets else round(references))
    assert run.values("words").mean() == pytest.approx(run.plan.cells[0].budget, abs=5)


def test_coverage_needs_no_model(tmp_path):
    assert run_on(tmp_path, documents(1), preset="factorsum-coverage", model="none").complete


def test_a_preset_says_what_it_lacks(tmp_path):
    for name, lack in [
        ("guidance", "validation file"),
        ("domains", "checkpoints"),
        ("ensemble", "two advisors"),
    ]:
        with pytest.raises(InputError, match=lack):
            run_on(tmp_path, documents(1), preset=f"factorsum-{name}")


def test_oracle_coverage_is_the_papers_on_pubmed(data, tmp_path):
    setup = make_setup(datasets=[str(data / "long" / "pubmed_val.jsonl.gz")], preset="factorsum-coverage")
    table = results_table(evaluate(setup, tmp_path)[0]).set_index("system")
    for views, published in [(5, 66.7), (10, 90.2), (20, 99.1)]:
        row = table.loc[f"factorsum-paper:sampling=0.2,views={views}"]
        assert row["coverage_low"] < published < row["coverage_high"]
