"""`gistlab train 3m` and `gistlab train views`, on a tiny model."""

import json
import os
import re
import subprocess
import sys
import tracemalloc

import pytest
import torch
from clusters import REFERENCE, retellings
from conftest import until
from faults import assert_stops_on_ctrl_c, die_after_writing, full_disk, posix_only
from running_app import free_port
from safetensors.torch import load_file
from torch import nn

from gistlab import summarize, summarize_cluster
from gistlab.engine.device import choose_placement
from gistlab.engine.model import load_model
from gistlab.errors import GistlabError, InputError
from gistlab.text.datasets import Record
from gistlab.three_m.design import Design
from gistlab.three_m.stored import FILE_NAME
from gistlab.training import three_m
from gistlab.training.backbone import _in_int8
from gistlab.training.casing import Casing
from gistlab.training.folder import CHECKPOINT
from gistlab.training.loop import Schedule
from gistlab.training.runs import Run, three_m_task, views_task
from gistlab.training.views import Examples, view_pairs


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    records = [{"documents": retellings(1 + n % 2, n), "reference": REFERENCE} for n in range(9)]
    (path := tmp_path_factory.mktemp("data") / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
    return path


def new_run(dataset, model, **recipe):
    return Run(three_m_task(three_m.Recipe(Design(), **recipe)), model, [dataset], None, seed=0)


def assert_same_weights(one, other):
    torch.testing.assert_close(load_file(one / FILE_NAME), load_file(other / FILE_NAME), atol=3e-3, rtol=0)


def test_a_killed_run_resumes_and_two_processes_give_what_one_does(
    dataset, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setenv("GISTLAB_PRECISION", "fp32")
    (alone := tmp_path / "alone").mkdir()
    *_, last = new_run(dataset, tiny_model).fit(Schedule(3e-3, epochs=3, batch=2), alone)

    arguments = ["train", "3m", dataset, "--model", tiny_model, "--out", both := tmp_path / "both"]
    arguments += ["--epochs", 3, "--learning-rate", 3e-3, "--checkpoint", 0]
    die_after_writing(both / CHECKPOINT, *arguments)
    launch = [
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        2,
        "--main_process_port",
        free_port(),
    ]
    result = subprocess.run(
        [sys.executable, *map(str, [*launch, "-m", "gistlab", *arguments, "--batch", 1])],
        env=os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "in 2 processes" in result.stderr and re.search(r"Resumed after step [1-9]", result.stderr)
    assert f"{last.examples} examples" in result.stderr and not (both / CHECKPOINT).exists()
    assert result.stdout.strip() == str(both)
    assert_same_weights(alone, both)


def test_a_checkpoint_of_another_run_is_neither_resumed_nor_overwritten(dataset, tiny_model, tmp_path):
    schedule = Schedule(1e-3, epochs=5, checkpoint_seconds=0)
    next(new_run(dataset, tiny_model).fit(schedule, tmp_path))
    with pytest.raises(InputError, match="other data or settings"):
        next(new_run(dataset, tiny_model, targets="references").fit(schedule, tmp_path))


@posix_only
def test_ctrl_c_keeps_every_step(dataset, tiny_model, tmp_path, start):
    process = start("train", "3m", dataset, "--model", tiny_model, "--out", tmp_path, "--epochs", 999)
    until(lambda: (tmp_path / "training.json").exists())
    saved = int(re.search(r"Step (\d+) is saved", assert_stops_on_ctrl_c(process))[1])
    assert next(new_run(dataset, tiny_model).fit(Schedule(4e-4, epochs=999), tmp_path)).step == saved + 1


def test_a_finished_model_is_never_trained_over(dataset, tiny_model, tmp_path):
    def fit(epochs):
        return list(new_run(dataset, tiny_model).fit(Schedule(1e-3, epochs), tmp_path))

    assert fit(0.5)
    weights = (tmp_path / FILE_NAME).read_bytes()
    assert not fit(0.5)
    with pytest.raises(InputError, match="holds a model"):
        fit(1.0)
    (tmp_path / "training.json").unlink()
    with pytest.raises(InputError, match="holds a model"):
        fit(0.5)
    assert (tmp_path / FILE_NAME).read_bytes() == weights


@posix_only
def test_a_full_disk_spares_the_best_weights_and_the_run_goes_on_from_them(dataset, tiny_model, tmp_path):
    schedule = Schedule(1e-2, epochs=2)
    steps = new_run(dataset, tiny_model, weights="full").fit(schedule, tmp_path)
    best = next(progress.step for progress in steps if progress.validated)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with full_disk(room=10**6), pytest.raises(GistlabError, match="File too large; when that is mended"):
        list(steps)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files
    assert next(new_run(dataset, tiny_model, weights="full").fit(schedule, tmp_path)).step == best + 1


def test_a_records_views_take_little_more_memory_than_its_text(tiny_model, article, abstract):
    examples_of = Examples(load_model(tiny_model))
    examples_of(record := Record("a", (article,), (abstract,)))
    tracemalloc.start()
    examples = examples_of(record)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(examples) > 10 and held < 4 * len(article)


def test_the_time_limit_ends_a_run_with_weights(dataset, tiny_model, tmp_path):
    steps = [
        p.step for p in new_run(dataset, tiny_model).fit(Schedule(1e-3, epochs=999, seconds=1e-6), tmp_path)
    ]
    assert steps == [1] and (tmp_path / FILE_NAME).exists()


@pytest.mark.parametrize("weights", ["lora", "full"])
def test_training_lowers_the_validation_loss_and_gives_a_model_that_runs(
    dataset, tiny_model, tmp_path, weights
):
    run = new_run(dataset, tiny_model, weights=weights)
    before = run.trainee.eval()(run.validation[0]).item()
    *_, last = run.fit(Schedule(1e-2, epochs=2), tmp_path)
    assert last.best_loss < 0.9 * before
    summary = summarize_cluster(retellings(2), budget=50, method="3m", model=tmp_path)
    assert summary.words and not summary.notes


def test_from_scratch_it_has_the_papers_size(dataset, tiny_model, tmp_path):
    run = new_run(dataset, tiny_model, weights="scratch", targets="references")
    *_, _ = run.fit(Schedule(1e-4, epochs=0.1, batch=1), tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    names = (
        "encoder_layers",
        "decoder_layers",
        "d_model",
        "decoder_attention_heads",
        "encoder_ffn_dim",
        "dropout",
    )
    assert [config[name] for name in names] == [4, 4, 512, 8, 2048, 0.2]
    assert summarize_cluster(retellings(2), budget=30, method="3m", model=tmp_path).words


def test_a_view_model_is_a_plain_folder_with_its_adapter_merged(tiny_model, article, abstract, tmp_path):
    (path := tmp_path / "papers.jsonl").write_text(
        (json.dumps({"document": article, "reference": abstract}) + "\n") * 2
    )
    *_, _ = Run(views_task("lora"), tiny_model, [path], None, 0).fit(Schedule(1e-2, epochs=0.3), tmp_path)
    before, after = (load_file(f"{folder}/model.safetensors") for folder in (tiny_model, tmp_path))
    changed = {name.split(".")[-2] for name in before if not torch.equal(before[name], after[name])}
    assert before.keys() == after.keys() and changed == {"q_proj", "v_proj", "out_proj"}
    assert len(summarize(article, model=tmp_path, views=2).views) == 2


def test_a_views_target_is_the_reference_sentences_whose_oracle_it_holds():
    filler = [f"Paragraph {n} covers routine matters of no interest." for n in range(8)]
    document = " ".join(["Trees cool the streets in summer.", *filler, "Buses run late in the hills."])
    pairs = view_pairs(Record("a", (document,), ("Trees cool streets. Buses run late.",)))
    assert 0 < len(pairs) < 20
    for view, target in (map(" ".join, pair) for pair in pairs):
        assert [word in view for word in ("Trees", "Buses")] == [
            word in target for word in ("Trees", "Buses")
        ]


def test_a_target_says_nothing_that_the_main_document_does_not(tiny_model):
    model, documents = load_model(tiny_model), retellings(2)
    record = Record("a", tuple(documents), (f"{REFERENCE} The Times reports 99 arrests.",))
    (example,) = three_m.Examples(model, three_m.Recipe(Design()))(record)
    read = model.tokenizer.decode(example.layout.input_of(example.layout.read))
    sentences = [example.tokens[a + 1 : b + 1] for a, b in zip(example.ends, example.ends[1:], strict=False)]
    assert sentences and all(model.tokenizer.decode(s, skip_special_tokens=True) in read for s in sentences)


def test_lost_capitals_are_restored_and_cased_text_is_left_alone(tiny_model):
    restore = Casing(load_model(tiny_model).tokenizer).restore
    assert restore('The nba fined obama in chicago. " it cost $ 5, " he said.') == (
        'The NBA fined Obama in Chicago. "It cost $5," he said.'
    )
    assert restore("The firm Acme hired obama.") == "The firm Acme hired obama."


def test_a_frozen_layer_in_int8_passes_back_nearly_the_true_gradient():
    if choose_placement().precision != "int8":
        pytest.skip("this computer does not train in int8")
    torch.manual_seed(0)
    layer, x, wanted = nn.Linear(64, 96), torch.randn(1, 30, 64, requires_grad=True), torch.randn(1, 30, 96)
    exact, quick = (torch.autograd.grad((f(x) * wanted).sum(), x)[0] for f in (layer, _in_int8(layer)))
    assert 0 < (exact - quick).norm() / exact.norm() < 0.03
