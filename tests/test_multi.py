"""`gistlab multi`, and the shipped 3M on the real backbone."""

import json
import re

import pytest
from clusters import FERRY, FILES, REFERENCE

from gistlab import summarize_cluster
from gistlab.engine.model import Model
from gistlab.metrics.support import supports
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.stored import SHIPPED, Trained
from gistlab.three_m.writer import Writer
from gistlab.three_m.writing import Task


def test_the_command_gives_what_python_does(command, tmp_path):
    (empty := tmp_path / "empty.txt").touch()
    result = command("multi", empty, *FILES, "--main", "3", "--budget", "120", "--model", "none", "--json")
    line, ours = json.loads(result.stdout), summarize_cluster(FERRY, 2, 120, model="none")
    assert (line["summary"], line["main"], line["words"]) == (ours.summary, 3, ours.words)
    for sentence in line["sentences"]:
        assert sentence["text"] in line["text"][sentence["document"] - 1][slice(*sentence["source"])]
    assert "Document 1 has no words" in result.stderr and "views" not in line


def test_plain_output_can_cite_and_tells_of_the_reason_and_the_disputes(command):
    result = command("multi", *FILES, "--model", "none", "--cite")
    assert all(re.search(r" \[[123]\]$", line) for line in result.stdout.splitlines())
    assert "expected to say" in result.stderr and "15 dead in 2-national-ledger.txt" in result.stderr


def test_in_a_dataset_a_bad_record_does_not_stop_the_others(command, tmp_path):
    records = [
        {"id": "a", "document": " ||||| ".join(FERRY), "summary": f"– {REFERENCE}"},
        {"id": "b", "documents": FERRY},
        {"id": "c", "documents": FERRY[:1], "reference": REFERENCE},
    ]
    (path := tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
    result = command("multi", path, "--main", "oracle", "--model", "none", "--json")
    a, b, c = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1 and "reference" in b["error"] and c["main"] == 1
    assert a["settings"]["uses_reference"] and a["rouge"]["rouge1"]["f1"] > 0.4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--main", "oracle"], "--reference"),
        (["--ablation", "half"], "static-mmr"),
        (["--method", "blend", "--paper"], "not in the paper"),
        (["--model", "no such folder"], "no such folder"),
    ],
)
def test_bad_settings_exit_with_status_2_and_one_sentence(command, arguments, message):
    result = command("multi", *FILES, *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    "options", [{}, {"ablation": "no-discrimination"}, {"input_length": 40}, {"budget": 1}]
)
def test_even_an_untrained_model_that_writes_nonsense_gives_a_supported_summary(tiny_model, options):
    summary = summarize_cluster(FERRY, 2, **{"budget": 70} | options, method="3m", model=tiny_model)
    assert summary.words <= summary.settings.budget and bool(summary.words) == ("budget" not in options)
    assert all(s.text in FERRY[s.document - 1] for s in summary.sentences)
    assert any("not been trained" in note for note in summary.notes)


def test_the_shipped_weights_are_small():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*.safetensors")) < 25e6


@pytest.mark.parametrize("main", [1, 2, 3])
def test_the_trained_model_writes_around_the_main_document(backbone, main):
    summary = summarize_cluster(FERRY, main, 130, method="3m")
    assert 110 <= summary.words <= 130 and not summary.notes
    assert Cluster(FERRY).likeness(summary.summary).argmax() == main - 1
    for sentence in summary.sentences:
        source = FERRY[sentence.document - 1][slice(*sentence.source)]
        assert sentence.text in source or supports(source, sentence.text)


def test_the_trained_model_itself_copies_names_with_their_capitals_and_depends_on_the_minor_documents(
    backbone, monkeypatch
):
    monkeypatch.setenv("GISTLAB_PRECISION", "fp32")  # in int8 or bf16, rounding moves the gate as much
    model, trained = Model(DEFAULT_MODEL), Trained.open(SHIPPED)

    def written(*minors):
        task = Task(0, 70, [0, 1, 2, 3], trained.design, paper=False)  # the same passage each time
        *_, writing = Writer(ClusterReading([FERRY[1], *minors]), task, model, trained).write()
        return writing.sentences[0].words

    words = written(FERRY[0], FERRY[2])
    assert " ".join(word for word, _ in words) in FERRY[1]
    p_gen = [1 - copied for _, copied in words]
    assert [1 - copied for _, copied in written(FERRY[2], FERRY[0])] == pytest.approx(p_gen, rel=1e-3)
    assert [1 - copied for _, copied in written()] != pytest.approx(p_gen, rel=0.02)


def test_as_published_the_text_is_the_models_own_and_ends_with_a_sentence(backbone):
    summary = summarize_cluster(FERRY, 2, 60, paper=True)
    assert summary.settings.method == "3m" and summary.settings.input_length == 1000
    assert 20 < summary.words <= 60 and summary.summary.endswith(".") and "does not check" in summary.notes[0]
