import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from experiments import clusters, csv_rows, dataset, documents, json_lines, run_on
from faults import die_after_writing
from rouge_score.rouge_scorer import RougeScorer
from running_app import free_port
from typer.testing import CliRunner

import gistlab
from gistlab.cli.commands import app
from gistlab.engine.model import load_model
from gistlab.errors import InputError, ModelError
from gistlab.experiments.export import results_csv, summary_lines
from gistlab.experiments.judging import as_study
from gistlab.experiments.runner import evaluate
from gistlab.experiments.saved import read_setup
from gistlab.experiments.setup import make_setup, parse_budgets
from gistlab.experiments.statistics import results_table
from gistlab.experiments.status import read_status, write_status
from gistlab.experiments.store import Run
from gistlab.experiments.tables import score_table
from gistlab.systems.names import parse_system, variants
from gistlab.tables import as_latex

FIRST_FORMAT = Path(__file__).parent / "first_run_format"

pytestmark = pytest.mark.usefixtures("no_pictures")


def test_the_command_writes_its_files_with_rouge_scores_figures_and_skips_bad_records(command, tmp_path):
    good, lacking = documents(3), {"id": "x", "document": "This one has no summary by anyone at all."}
    good[1]["references"] = [good[1].pop("reference"), good[0]["summaries"]["ours"]]
    path, out = dataset(tmp_path, [good[0], "{broken", lacking, *good[1:]]), tmp_path / "out"
    systems = [word for name in ("extractive", "lexrank", "ours") for word in ("--system", name)]
    result = command(
        "evaluate", path, *systems, "--budget", 40, 80, "--out", out, PYTHONPROFILEIMPORTTIME="1"
    )
    assert result.returncode == 1 and " torch\n" not in result.stderr and " numpy\n" in result.stderr
    assert (
        "(line 2)" in result.stderr and "(line 3)" in result.stderr and "no summary by ours" in result.stderr
    )
    assert "Documents: 3. Skipped: 2." in result.stdout and "Skipped: 2" in (out / "results.tex").read_text()
    assert [line["id"] for line in json_lines(out / "skipped.jsonl")] == ["2", "x"]

    lines, authority = (
        json_lines(out / "summaries.jsonl"),
        RougeScorer(["rouge1", "rouge2", "rougeLsum"], True),
    )
    records = {record["id"]: record for record in good}
    assert len(lines) == 3 * 5
    for line in lines:
        record = records[line["id"]]
        references = record.get("references") or [record["reference"]]
        for metric, score in authority.score_multi(references, line["summary"]).items():
            ours = [line[metric + part] / 100 for part in ("_precision", "_recall", "")]
            assert ours == pytest.approx(list(score), abs=1e-7)
        assert line["words"] == len(line["summary"].split()) <= (line["budget"] or 1000)
        if line["system"] == "extractive":
            assert (
                line["summary"] == gistlab.summarize(record["document"], line["budget"], model="none").summary
            )
    rows = csv_rows(out / "results.csv")
    assert [(row["system"], row["budget"]) for row in rows][-2:] == [("lexrank", "80"), ("ours", "")]
    for number, row in enumerate(rows):
        assert float(row["rouge2"]) == pytest.approx(
            np.mean([s["rouge2"] for s in lines[number::5]]), abs=1e-4
        )
        assert float(row["rouge1_low"]) < float(row["rouge1"]) < float(row["rouge1_high"])
        assert (row["documents"], row["skipped"]) == ("3", "2")
    assert (out / "plot.png").read_bytes()[1:4] == b"PNG" and (out / "plot.pdf").read_bytes()[1:4] == b"PDF"


def test_without_references_a_run_gets_the_measures_that_need_none(tmp_path):
    bare = [{"documents": record["documents"]} for record in clusters()]
    run = run_on(tmp_path, bare, systems=["extractive", "mmr", "lead"])
    row, *_ = csv_rows(run.folder / "results.csv")
    assert "rouge1" not in row and float(row["support"]) == 100 and row["budget"] == "260"
    assert run.outcome(1).summary(0) == gistlab.summarize_cluster(bare[1]["documents"], model="none").summary


def test_a_killed_run_is_resumed_by_two_processes_and_ends_as_one_process_would(tmp_path):
    systems, records, out = ["extractive", "textrank"], documents(16, 40), tmp_path / "both"
    alone = run_on(tmp_path, records, systems=systems, budgets=[50, 90]).folder
    words = ["evaluate", tmp_path / "data.jsonl", "--budget=50,90", "--out", out]
    words += [f"--system={name}" for name in systems]
    die_after_writing(part := out / "parts" / "0.jsonl", *words)
    finished = part.read_bytes().rpartition(b"\n")[0]
    assert read_status(out).state == "stopped" and not Run(out).complete
    part.write_bytes(finished + b'\n{"number": 9, "id": "cut sho')

    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    result = subprocess.run(
        [sys.executable, *launch, f"--main_process_port={free_port()}", "-m", "gistlab", *words],
        env=os.environ | {"ACCELERATE_USE_CPU": "true"}, capture_output=True, text=True,
    )  # fmt: skip
    assert result.returncode == 0 and result.stdout.count("Signature") == 1, result.stderr
    done = [[line["number"] for line in json_lines(out / "parts" / f"{n}.jsonl")] for n in (0, 1)]
    assert part.read_bytes().startswith(finished) and done[1] and sorted(done[0] + done[1]) == [*range(16)]
    for name in ("summaries.jsonl", "results.csv", "comparisons.csv"):
        assert (out / name).read_bytes() == (alone / name).read_bytes()


def test_a_folder_is_never_mixed_with_another_run_or_overwritten(tmp_path):
    records = documents(2)
    run = run_on(tmp_path, records, systems=["lead"])
    kept = (run.folder / "results.csv").read_bytes()
    with pytest.raises(InputError, match="differs in its systems or budgets"):
        run_on(tmp_path, records, systems=["lead"], budgets=[30])
    with pytest.raises(InputError, match="differs in its data"):
        run_on(tmp_path, records[::-1], systems=["lead"])
    with pytest.raises(InputError, match="has changed since this run"):
        list(run.sources({0}))
    assert (run.folder / "results.csv").read_bytes() == kept and read_status(run.folder).state == "finished"
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="that no run of gistlab's wrote"):
        evaluate(read_setup(run.folder), tmp_path)


def test_views_are_written_once_and_other_weights_are_another_run(tmp_path, tiny_model, monkeypatch):
    from gistlab.engine.model import Model

    model, calls, write = str(shutil.copytree(tiny_model, tmp_path / "model")), [], Model.write
    monkeypatch.setattr(Model, "write", lambda *given: calls.append(given) or write(*given))
    records, systems = documents(2), ["factorsum", "factorsum:lead", "factorsum:none", "factorsum:reference"]
    run = run_on(tmp_path, records, systems=systems, budgets=[40, 80], model=model)
    assert len(calls) == 2
    assert run.outcome(1).summary(3) == str(
        gistlab.summarize(records[1]["document"], 80, model=model, guidance="lead")
    )
    marked = {line["system"] for line in json_lines(run.folder / "summaries.jsonl") if line["uses_reference"]}
    assert (
        marked == {"factorsum:reference"}
        and "looks at the reference" in (run.folder / "results.tex").read_text()
    )

    weights = Path(model) / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    with pytest.raises(InputError, match="differs in its models"):
        run_on(tmp_path, records, systems=systems, budgets=[40, 80], model=model)


def test_three_models_are_loaded_once_for_a_block_of_records(tmp_path, tiny_model, monkeypatch):
    from gistlab.engine.network import Network

    loads, load = [], Network.__init__
    monkeypatch.setattr(Network, "__init__", lambda *given: loads.append(given[1]) or load(*given))
    models = [shutil.copytree(tiny_model, tmp_path / name, copy_function=os.link) for name in "abc"]
    monkeypatch.setattr("gistlab.engine.model.Model.tokenizer", load_model(tiny_model).tokenizer)
    records = documents(7, 3)
    run = run_on(
        tmp_path, [*records[:2], "{", *records[2:6]], systems=[f"seq2seq:{m},tokens=12" for m in models]
    )
    assert len(loads) == 3 * 3 and run.scored == [0, 1, 3, 4, 5, 6]  # blocks of 1, 2 and 4
    for number in run.scored:
        assert len({run.outcome(number).summary(cell) for cell in range(3)}) == 1


def test_where_a_batch_holds_several_documents_their_views_are_written_together(
    tmp_path, tiny_model, monkeypatch
):
    model = str(shutil.copytree(tiny_model, tmp_path / "model", copy_function=os.link))
    network, batches = load_model(model).network, []
    write, network.batch_size = network.write, 64
    network.write = lambda sources, *rest: batches.append(len(sources)) or write(sources, *rest)
    systems = ["factorsum:views=2", "factorsum:lead,views=2", "factorsum:seed=1,views=1"]
    records = [{"document": f"Survey {n} is over. {r['document']}"} for n, r in enumerate(documents(7, 20))]
    run_on(tmp_path, records, systems=systems, model=model)
    assert batches == [2, 1, 4, 2, 8, 4]


def test_a_run_is_resumed_from_another_folder_with_models_named_from_its_own(
    tmp_path, tiny_model, monkeypatch
):
    shutil.copytree(tiny_model, tmp_path / "model", copy_function=os.link)
    monkeypatch.chdir(tmp_path)
    run = run_on(tmp_path, documents(1), systems=["seq2seq:model,tokens=12"])
    (run.folder / "parts" / "0.jsonl").unlink()
    monkeypatch.chdir(run.folder)
    assert CliRunner().invoke(app, ["evaluate", "--out", "."]).exit_code == 0 and Run(run.folder).complete


def test_reading_a_status_makes_no_file_and_a_failed_report_of_progress_stops_nothing(tmp_path, monkeypatch):
    assert read_status(tmp_path).state == "stopped" and not [*tmp_path.iterdir()]

    def held_open_on_windows(folder, status):
        if 0 < status.done < status.total:
            raise PermissionError
        write_status(folder, status)

    monkeypatch.setattr("gistlab.experiments.runner.write_status", held_open_on_windows)
    monkeypatch.setattr("gistlab.experiments.runner._PROGRESS_SECONDS", 0)
    assert read_status(run_on(tmp_path, documents(3), systems=["lead"]).folder).state == "finished"


@pytest.mark.skipif(sys.platform == "win32", reason="there it is set as the process is made")
def test_a_run_in_the_background_lowers_the_priority_of_all_its_threads():
    script = """if True:
        import os, threading
        from gistlab.experiments import background
        background._HEAD_START_SECONDS = 0
        background.give_way()
        [thread.join() for thread in threading.enumerate()[1:]]
        print(os.getpriority(os.PRIO_PROCESS, 0), flush=True)
        os._exit(0)  # on a busy computer, an orderly exit would now take long
    """
    for own_session, nice in ((True, 19), (False, os.nice(0))):  # never that of a terminal's other work
        assert (
            int(subprocess.check_output([sys.executable, "-c", script], start_new_session=own_session))
            == nice
        )


def test_a_model_that_cannot_be_loaded_stops_the_run(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelError, match="has no config"):
        run_on(tmp_path, documents(1), systems=[f"seq2seq:{tmp_path / 'empty'}"])
    assert read_status(tmp_path / "out").state == "failed" and not (tmp_path / "out" / "results.csv").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("lexrnak", "neither one of the dataset's summaries nor a system"),
        ("lead:oracle", "takes no settings"),
        ("factorsum:views=many", "views. is not valid"),
        ("factorsum-paper:consensus", "guidance must be one of"),
        ("factorsum-paper:sampling=2", "sampling factor"),
        ("3m:ablation=everything", "ablation must be one of"),
        ("seq2seq:none", "needs a model"),
    ],
)
def test_a_wrong_system_is_refused_with_the_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        parse_system(name)


def test_no_name_hides_that_there_is_no_model():
    with pytest.raises(InputError, match="use extractive"):
        parse_system("factorsum", model="none")
    assert not parse_system("blend:model=none").models()
    assert all(parse_system(name).base == name.partition(":")[0] for name in variants())


def test_budgets_are_numbers_and_ranges():
    assert parse_budgets(["205, 100", "50:150:50"]) == (50, 100, 150, 205)
    for wrong in ("0", "ten", "1.5", "90:50:10", "50:90:0", "10001", "1:1000:1"):
        with pytest.raises(InputError, match="budget"):
            parse_budgets([wrong])


def test_a_sheets_columns_are_systems_whose_names_stay_text_and_go_into_a_study(tmp_path):
    import pandas as pd

    name, records = r"=1+$\x$ & 50%", documents(3)
    sheet = [
        {"document": r["document"], "reference": r["reference"], name: r["summaries"]["ours"]}
        for r in records
    ]
    pd.DataFrame(sheet).to_csv(path := tmp_path / "sheet.csv", index=False)
    (run,) = evaluate(
        make_setup(datasets=[str(path)], systems=[name, "lead"], budgets=[40, 60, 80]), tmp_path / "out"
    )
    assert csv_rows(run.folder / "results.csv")[0]["system"] == f"'{name}"
    assert r"=1+\$\textbackslash{}x\$ \& 50\% &" in (run.folder / "results.tex").read_text()
    study = as_study(run, items=2)
    assert [item.summaries["lead"] for item in study.items] == [run.outcome(n).summary(2) for n in (0, 1)]
    assert study.systems == [name, "lead"] and study.items[1].documents == (records[1]["document"],)


def test_the_datasets_library_reads_a_folder_as_it_would_a_hub_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "corpus").mkdir()
    rows = [{"article": record["document"], "abstract": record["reference"]} for record in documents(4)]
    dataset(folder, rows[:1], "train.jsonl")
    dataset(folder, rows[1:], "test.jsonl")
    fields = {"datasets": [str(folder)], "systems": ["lead"], "limit": 2}
    (run,) = evaluate(make_setup(**fields), tmp_path / "out")
    assert [record.documents[0] for record, _ in run.sources({0, 1})] == [row["article"] for row in rows[1:3]]
    with pytest.raises(InputError, match=r"Cannot read .*corpus"):
        evaluate(make_setup(**fields, split="validation"), tmp_path / "other")


def test_a_run_in_the_first_format_still_opens(tmp_path):
    run, written = Run(FIRST_FORMAT), csv_rows(FIRST_FORMAT / "results.csv")
    (tmp_path / "now.csv").write_text(results_csv(results_table(run)), "utf-8")
    for now, then in zip(csv_rows(tmp_path / "now.csv"), written, strict=True):
        assert now.items() >= then.items()
    assert read_setup(FIRST_FORMAT).systems == ("lead", "ours") and len(run.skipped) == 1
    assert json.loads(next(summary_lines(run)))["summary"] == run.outcome(0).lines[0]
    assert "ours" in as_latex(score_table(run.plan, results_table(run), ["rouge1"]), [])

    newer = json.loads((FIRST_FORMAT / "run.json").read_text()) | {"format": 99}
    (tmp_path / "run.json").write_text(json.dumps(newer))
    with pytest.raises(InputError, match="a newer version"):
        Run(tmp_path)


def test_the_plot_counts_the_documents_that_its_scores_rest_on(command, tmp_path):
    records = documents(3)
    del records[0]["reference"]
    command("evaluate", dataset(tmp_path, records), "--system", "lead", "--out", out := tmp_path / "out")
    with pypdfium2.PdfDocument(out / "plot.pdf") as plot:
        assert ": 2 documents" in plot[0].get_textpage().get_text_range()
