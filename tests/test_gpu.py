"""What only a GPU can show: graphs, and a real lack of memory. test_engine.py runs on a GPU too."""

import pytest
import torch
from test_engine import SETTINGS, generated, load, random_sources, written
from tiny_models import save_tiny_bart

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

SOURCES = [source for seed in range(4) for source in random_sources(seed)]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("GISTLAB_DEVICE", "cuda")
    monkeypatch.setenv("GISTLAB_CUDA_GRAPHS", "1")
    monkeypatch.setenv("GISTLAB_PRECISION", "fp32")
    return save_tiny_bart(tmp_path, 2, positions=256, num_beams=4, **SETTINGS[2])


@pytest.fixture
def network(model, tmp_path):
    return load(tmp_path)


def graphs(network):
    (workspace,) = network.bart.caches.idle.values()
    return set(workspace.graphs.values())


@pytest.mark.parametrize("beams", [1, 4])
def test_graphs_write_what_the_eager_path_and_generate_write(model, network, beams):
    replayed = written(network, SOURCES, beams, 150)[0]
    assert graphs(network)
    network.bart.caches.static = False
    assert replayed == written(network, SOURCES, beams, 150)[0] == generated(model, SOURCES, beams, 150)


def test_other_documents_reuse_the_graphs_and_take_no_more_memory(network):
    written(network, SOURCES[:5], 4, 30)
    captured, memory = graphs(network), torch.cuda.memory_allocated()
    for start in range(1, 12):
        written(network, SOURCES[start : start + 5 + start % 4], 4, 30)
    assert graphs(network) == captured
    assert torch.cuda.memory_allocated() <= memory


def test_old_graphs_make_way_and_are_captured_again(model, network, monkeypatch):
    monkeypatch.setattr("gistlab.engine.graphs._KEPT_GRAPHS", 1)
    assert written(network, SOURCES, 1, 30)[0] == generated(model, SOURCES, 1, 30)
    assert len(graphs(network)) == 1


def test_a_gpu_short_of_memory_writes_the_same_in_smaller_batches(network):
    expected = written(network, SOURCES, 4, 30)[0]
    network.bart.caches.idle.clear()
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 30 * 2**20  # the sources' cache alone takes 32 MiB for 64 views
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        outputs = written(network, SOURCES * 6, 4, 30)[0]
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert network.batch_size < 64
    assert outputs == expected * 6


def test_bf16_graphs_give_nearly_fp32s_logits(model, tmp_path, monkeypatch):
    monkeypatch.delenv("GISTLAB_PRECISION")
    bart, source = load(tmp_path).bart, SOURCES[0]
    cache = bart.allocate([len(source)], 1, 64)
    bart.encode(source, cache, 0)
    logits = bart.step(cache, [[2, *source]], [0]).cpu()
    exact = model(torch.tensor([source]), decoder_input_ids=torch.tensor([[2, *source]])).logits[0]
    assert (logits - exact).norm() / exact.norm() < 0.1
