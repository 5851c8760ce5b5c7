import json
import socket
from functools import partial

import pytest
from conftest import SAMPLES
from typer.main import get_command
from typer.testing import CliRunner

import gistlab
from gistlab.cli.commands import app
from gistlab.factorsum.guidance import GUIDANCES
from gistlab.three_m.design import ABLATIONS

ARTICLE, ABSTRACT = SAMPLES / "street-trees.txt", SAMPLES / "street-trees.reference.txt"


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def assert_refused(result, *causes):
    assert (result.returncode, result.stdout) == (2, "")
    assert len(result.stderr.splitlines()) == 1
    assert all(cause in result.stderr for cause in causes)


def dataset(path, *records):
    path.write_text("".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in records))
    return path


def test_standard_input_gives_pythons_summary_whatever_the_locale(command, article):
    result = command(
        "summarize", "-", "--model", "none", "--budget", 120, stdin=article, PYTHONIOENCODING="ascii"
    )
    assert result.stdout == gistlab.summarize(article, 120, model="none").summary + "\n"


def test_json_has_the_documented_fields(command, tiny_model):
    (record,) = lines(
        command("summarize", ARTICLE, "--model", tiny_model, "--views", 3, "--reference", ABSTRACT, "--json")
    )
    assert record.keys() >= {
        "id",
        "summary",
        "words",
        "sentences",
        "views",
        "seconds",
        "settings",
        "rouge",
        "text",
    }
    assert len(record["views"]) == 3
    assert record["summary"].split("\n") == [sentence["text"] for sentence in record["sentences"]]
    assert all(s["text"].split()[3] in record["text"][slice(*s["source"])] for s in record["sentences"])
    assert (
        record["rouge"]["rouge1"]["f1"]
        == gistlab.rouge(record["summary"], ABSTRACT.read_text("utf-8")).rouge1.f1
    )


def test_the_papers_method_takes_only_the_twenty_views_sentences(command, tiny_model):
    (record,) = lines(
        command("summarize", ARTICLE, "--model", tiny_model, "--paper", "--budget", 40, "--json")
    )
    assert (len(record["views"]), record["settings"]["guidance"]) == (20, "none")
    assert record["sentences"]
    views = " ".join(" ".join(record["views"]).split())
    assert all(sentence["generated"] and sentence["text"] in views for sentence in record["sentences"])


def test_a_budget_correction_is_fitted_to_the_references_length(command, tmp_path, article, abstract):
    validation = dataset(tmp_path / "val.jsonl", {"document": article, "reference": abstract})
    options = ["--model", "none", "--paper", "--budget", 100, "--budget-correction", validation, "--json"]
    (record,) = lines(command("summarize", validation, *options))
    assert record["words"] == pytest.approx(len(abstract.split()), abs=8)


def test_plain_output_says_when_it_used_the_reference(command):
    result = command(
        "summarize", ARTICLE, "--model", "none", "--guidance", "reference", "--reference", ABSTRACT
    )
    assert "looking at the reference" in result.stdout


def test_a_bad_record_gets_a_line_and_the_others_go_on(command, tmp_path, article):
    advised = {"id": "a", "document": article, "summaries": {"big": "Ten words " * 25}}
    path = dataset(
        tmp_path / "set.jsonl", {"id": "c", "document": article}, advised, "{broken", advised | {"id": "d"}
    )
    result = command(
        "summarize", path, "--model", "none", "--advisor", "big", "--budget", "advisor", "--json"
    )
    c, a, broken, d = lines(result)
    assert result.returncode == 1
    assert a["settings"]["budget"] == d["settings"]["budget"] == 50
    assert broken.keys() == {"id", "error"}
    assert "set.jsonl" in c["error"] and "no summary by big" in c["error"]


@pytest.mark.parametrize(
    ("name", "content", "cause"), [("a.txt", b" ", "empty"), ("a.pdf", b"%PDF-1.4 cut", "PDF")]
)
def test_a_bad_file_gets_one_sentence(command, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert_refused(command("summarize", tmp_path / name), name, cause)


def test_a_note_on_the_settings_is_told_once_and_one_on_a_text_with_each_id(
    command, tmp_path, article, abstract
):
    path = dataset(
        tmp_path / "set.jsonl", *({"id": id, "document": article, "reference": abstract} for id in "ab")
    )
    told = command(
        "summarize", path, "--model", "none", "--guidance", "reference", "--budget", 1, "--json"
    ).stderr
    assert told.count("looking at the reference") == 1
    assert "Record a: No whole sentence" in told and "Record b: No whole sentence" in told


def test_an_error_sends_the_terminal_no_commands(command):
    result = command("summarize", "\x1b[2Jgone.txt")
    assert_refused(result, "[2Jgone.txt")
    assert "\x1b" not in result.stderr


@pytest.mark.parametrize(
    ("name", "option", "table"), [("summarize", "guidance", GUIDANCES), ("multi", "ablation", ABLATIONS)]
)
def test_the_help_names_every_choice(name, option, table):
    (described,) = (p.help for p in get_command(app).commands[name].params if p.name == option)
    assert [
        key for key in table if key not in described and key != "own"
    ] == []  # that one is --guidance-file


def test_a_port_in_use_gets_one_sentence(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_refused(command("serve", "--no-browser", "--port", taken.getsockname()[1]), "--port")


def test_score_prints_four_metrics(command, tmp_path):
    (tmp_path / "summary.txt").write_text("The cats sat.")
    (tmp_path / "reference.txt").write_text("The cat sat on a mat.")
    (scores,) = lines(command("score", tmp_path / "summary.txt", tmp_path / "reference.txt", "--json"))
    assert list(scores) == ["rouge1", "rouge2", "rougeLsum", "rougeSU4"]
    assert scores["rouge2"] == pytest.approx({"precision": 1, "recall": 0.4, "f1": 4 / 7})


def test_a_trained_predictor_learns_what_its_references_prefer(tmp_path, article, monkeypatch):
    """These references always quote the middle of a document, which the shipped predictor would not."""
    from gistlab.training.guidance import Recipe

    # With --minutes, how much it learns would depend on the computer's speed.
    monkeypatch.setattr("gistlab.training.guidance.Recipe", partial(Recipe, steps=300))
    sentences = [s.strip() + "." for s in article.replace("\n", " ").split(". ") if len(s.split()) > 12]
    documents = [sentences[start : start + 15] for start in range(0, len(sentences) - 15, 2)]
    records = [{"document": " ".join(document), "reference": document[7]} for document in documents]
    path = dataset(tmp_path / "train.jsonl", *records)
    words = ["train", "guidance", str(path), "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    trained, shipped = (
        sum(
            gistlab.summarize(
                r["document"], 45, reference=r["reference"], model="none", predictor=p
            ).rouge.rouge2.recall
            for r in records
        )
        for p in (tmp_path / "out", None)
    )
    assert trained > 2 * shipped
