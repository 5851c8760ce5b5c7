import json
import random
import shutil
from itertools import count

import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny_models import save_tiny_bart
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    T5Config,
    T5ForConditionalGeneration,
)

from gistlab.engine.attention import attention
from gistlab.engine.decode import decode
from gistlab.engine.device import choose_placement
from gistlab.engine.model import Decoding, Model, load_model
from gistlab.engine.network import Network
from gistlab.engine.search import Beam, Greedy, Rules
from gistlab.errors import ModelError
from gistlab.settings import DEFAULT_MODEL

SETTINGS = [
    {},
    {"forced_eos_token_id": None},
    {
        "min_length": 9,
        "no_repeat_ngram_size": 3,
        "forced_bos_token_id": 0,
        "length_penalty": 2.0,
        "early_stopping": True,
    },
    {"no_repeat_ngram_size": 2, "length_penalty": 0.5},
]


@pytest.fixture
def fp32(monkeypatch):
    monkeypatch.setenv("GISTLAB_PRECISION", "fp32")


def written(network, sources, beams, new_tokens):
    passes = list(network.write(sources, beams, new_tokens))
    outputs = {step.source: step.tokens for steps in passes for step in steps if step.done}
    return [outputs[i] for i in range(len(sources))], len(passes) - len(sources)


def generated(model, sources, beams, new_tokens):
    options = {"num_beams": beams, "max_new_tokens": new_tokens, "do_sample": False}
    return [model.generate(torch.tensor([source]), **options)[0].tolist() for source in sources]


def random_sources(seed):
    rng = random.Random(seed)
    return [[0, *rng.choices(range(3, 24), k=rng.randint(1, 50)), 2] for _ in range(5)]


def load(folder):
    return Network(folder, AutoConfig.from_pretrained(folder), sample=[0, *range(3, 24), 2])


@pytest.mark.parametrize("beams", [1, 2, 4])
@pytest.mark.parametrize("seed", range(12))
def test_a_tiny_barts_tokens_equal_those_of_generate(tmp_path, fp32, seed, beams):
    settings = SETTINGS[seed % len(SETTINGS)]
    model = save_tiny_bart(tmp_path, seed, num_beams=4, **settings)
    network, sources = load(tmp_path), random_sources(seed)
    expected = generated(model, sources, beams, 30)
    for static in (False, True):
        network.bart.caches.static = static
        assert written(network, sources, beams, 30)[0] == expected


@pytest.fixture
def network(tmp_path, fp32):
    """A tiny one with static caches, which on a GPU run as graphs."""
    save_tiny_bart(tmp_path, 2, positions=256, num_beams=4, **SETTINGS[2])
    network = load(tmp_path)
    network.bart.caches.static = True
    return network


def unpadded(network, sources, beams):
    network.bart.caches.static = False
    outputs = written(network, sources, beams, 30)[0]
    network.bart.caches.static = True
    return outputs


@pytest.mark.parametrize("beams", [1, 4])
def test_batches_of_any_size_take_turns_in_one_workspace(network, beams):
    sources, network.batch_size = [source for seed in range(4) for source in random_sources(seed)], 20
    expected, workspaces = unpadded(network, sources, beams), set()
    for part in (slice(3), slice(20), slice(7, 8), slice(5, 16)):
        assert written(network, sources[part], beams, 30)[0] == expected[part]
        workspaces |= set(network.bart.caches.idle.values())
    assert len(workspaces) == 1


def test_two_batches_in_progress_do_not_disturb_each_other(network):
    first, second = random_sources(0), random_sources(1)
    written(network, first, 1, 30)
    paused = network.write(first, 1, 30)
    steps = [step for _ in range(len(first) + 2) for step in next(paused)]
    assert written(network, second, 1, 30)[0] == unpadded(network, second, 1)
    steps += [step for later in paused for step in later]
    assert [step.tokens for step in sorted(steps) if step.done] == unpadded(network, first, 1)


def test_an_adapted_models_static_states_survive_long_memories_wide_feeds_and_rewinds(network):
    bart, rng = network.bart, random.Random(0)
    name, device = "decoder.layers.0.self_attn.v_proj", bart.placement.device
    adapted = bart.adapted({f"{name}.down": torch.randn(4, 32), f"{name}.up": torch.randn(32, 4)})
    memories = [torch.randn(length, 32, device=device) for length in (2500, 7, 300)]
    # The third feed rewinds, and the fourth needs the places after it to be as they were.
    feeds = [
        ((200, 3, 20), (0, 0, 0)),
        ((1, 1, 1), (200, 3, 20)),
        ((2, 1, 5), (9, 1, 4)),
        ((3, 9, 1), (201, 4, 21)),
    ]
    feeds = [([rng.choices(range(24), k=size) for size in sizes], list(starts)) for sizes, starts in feeds]

    def states(model, static):
        model.caches.static = static
        cache = model.allocate([len(memory) for memory in memories], 1, 204)
        for view, memory in enumerate(memories):
            model.remember(memory, cache, view)
        return torch.cat([model.states(cache, fed, starts) for fed, starts in feeds])

    with torch.inference_mode():
        plain = states(bart, True)
    torch.testing.assert_close(states(bart, True), plain)
    torch.testing.assert_close(states(adapted, True), states(adapted, False), atol=1e-3, rtol=0)
    assert not torch.allclose(states(adapted, True), plain, atol=0.1)


def test_sequences_that_are_read_together_see_only_themselves(network, monkeypatch):
    for name in ("CPU", "GPU"):
        monkeypatch.setattr(f"gistlab.engine.bart._{name}_PACK_TOKENS", (150, 60))
    sources = random_sources(0) + random_sources(1)
    alone = [next(network.bart.read([source])) for source in sources]
    torch.testing.assert_close(list(network.bart.read(sources)), alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("plain", "beams"), [(Greedy, 1), (Beam, 4)])
def test_a_search_with_its_own_advance_gets_its_logits(network, plain, beams):
    class Censored(plain):
        def advance(self, logits):
            logits[:, banned] = -torch.inf
            return super().advance(logits)

    def tokens(search):
        rules = Rules(start=2, end=2, max_length=20, min_length=9, beams=beams)
        passes = decode(
            network.bart, random_sources(0), rules, lambda r, s: search(r, s if beams == 1 else None)
        )
        return [token for steps in passes for step in steps if step.done for token in step.tokens[1:-1]]

    banned = tokens(plain)[0]
    assert banned not in tokens(Censored)


def short_of_memory(network, views, after):
    """Make every pass of more than so many views fail, after the first few."""
    step, passes = network.bart.step, count()

    def failing(cache, fed, starts):
        if next(passes) >= after and len(cache.source_mask) > views:
            raise torch.OutOfMemoryError
        return step(cache, fed, starts)

    network.bart.step = failing


def test_a_batch_that_runs_out_of_memory_is_written_in_smaller_ones(network):
    expected = written(network, random_sources(0), 4, 30)[0]
    short_of_memory(network, views=2, after=3)
    done = sorted(step for steps in network.write(random_sources(0), 4, 30) for step in steps if step.done)
    assert [step.tokens for step in done] == expected
    assert network.batch_size == 2


def test_too_little_memory_for_one_view_is_explained(network):
    short_of_memory(network, views=0, after=0)
    with pytest.raises(ModelError, match="too little free memory"):
        written(network, random_sources(0), 1, 30)
    assert not network.bart.caches.idle


@pytest.mark.parametrize("form", ["settings in config.json", "shards"])
def test_older_and_sharded_folders_load(tmp_path, fp32, form):
    model = save_tiny_bart(tmp_path, 2, num_beams=4, **SETTINGS[2])
    if form == "shards":
        (tmp_path / "model.safetensors").unlink()
        model.save_pretrained(tmp_path, max_shard_size="30KB")
    else:
        (tmp_path / "generation_config.json").unlink()
        config = tmp_path / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | SETTINGS[2] | {"num_beams": 4}))
    assert written(load(tmp_path), random_sources(0), 4, 30)[0] == generated(model, random_sources(0), 4, 30)


def test_a_setting_that_the_loop_does_not_know_is_still_obeyed(tmp_path, fp32):
    model = save_tiny_bart(tmp_path, 1, repetition_penalty=3.0)
    assert written(load(tmp_path), random_sources(1), 1, 20)[0] == generated(model, random_sources(1), 1, 20)


@pytest.fixture(scope="module")
def passages(article):
    return [paragraph for paragraph in article.split("\n\n") if len(paragraph.split()) > 90][:2]


def test_the_real_models_tokens_equal_those_of_generate_in_fewer_passes(backbone, fp32, passages):
    ours, theirs = Model(DEFAULT_MODEL), AutoModelForSeq2SeqLM.from_pretrained(backbone)
    sources = ours.encode(passages)
    greedy, passes = written(ours.network, sources, 1, 64)
    assert greedy == generated(theirs, sources, 1, 64)
    assert passes < 0.7 * max(map(len, greedy))
    assert written(ours.network, sources[:1], 4, 64)[0] == generated(theirs, sources[:1], 4, 64)


@pytest.mark.parametrize("precision", ["int8", "bf16"])
def test_lower_precisions_nearly_always_choose_fp32s_token(backbone, monkeypatch, passages, precision):
    monkeypatch.setenv("GISTLAB_DEVICE", "cpu")
    if precision == "int8" and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("int8 needs AVX2")
    choices = []
    for name in ("fp32", precision):
        monkeypatch.setenv("GISTLAB_PRECISION", name)
        model = Model(DEFAULT_MODEL)
        bart, source = model.network.bart, [*model.encode(passages)[0][:70], 2]
        cache = bart.allocate([len(source)], 1, 64)
        bart.encode(source, cache, 0)
        choices.append(bart.step(cache, [[2, *source[:60]]], [0]).argmax(1))
    assert (choices[0] == choices[1]).float().mean() > 0.9


def test_another_family_goes_through_generate_with_its_prefix(tmp_path, backbone, fp32):
    torch.manual_seed(0)
    config = T5Config(
        vocab_size=50265, d_model=16, d_ff=16, d_kv=8, num_layers=1, num_heads=2, decoder_start_token_id=1,
        task_specific_params={"summarization": {"prefix": "summarize: "}},
    )  # fmt: skip
    theirs, tokenizer = T5ForConditionalGeneration(config).eval(), AutoTokenizer.from_pretrained(backbone)
    theirs.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    ours = Model(str(tmp_path))
    source = tokenizer("summarize: The river rose.").input_ids
    *_, (output,) = ours.write(["The river rose."], Decoding(1, 8))
    assert ours.encode(["The river rose."]) == [source]
    assert (
        output.text
        == tokenizer.decode(generated(theirs, [source], 1, 8)[0], skip_special_tokens=True).strip()
    )


def test_outputs_stream_and_are_then_cached_by_text_and_settings(tiny_model):
    texts = [f"Streamed text number {i}." for i in range(8)]
    states = list(Model(tiny_model).write(texts, Decoding()))
    assert any(output.text and not output.done for state in states for output in state)
    assert all(output.done for output in states[-1])
    again = Model(tiny_model)
    assert list(again.write(texts, Decoding())) == [states[-1]]
    assert "network" not in vars(again)
    assert not next(again.write(texts, Decoding(beams=2)))[0].done


def test_without_streaming_only_finished_outputs_show(tiny_model, monkeypatch, tmp_path):
    texts = [f"A dataset's text number {i}." for i in range(8)]
    *_, streamed = Model(tiny_model).write(texts, Decoding())
    monkeypatch.setenv("GISTLAB_HOME", str(tmp_path))
    states = list(Model(tiny_model).write(texts, Decoding(), stream=False))
    assert not any(output.text and not output.done for state in states for output in state)
    assert len(states) > 1
    assert states[-1] == streamed


def test_a_cancelled_output_is_not_cached(tiny_model):
    model = Model(tiny_model)
    stream = model.write(["A text that is cancelled."], Decoding())
    next(state for state in stream if state[0].text)
    stream.close()
    assert not next(model.write(["A text that is cancelled."], Decoding()))[0].done


def test_new_weights_in_the_same_folder_are_not_answered_from_a_cache(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    *_, before = load_model(str(folder)).write(["The same text."], Decoding())
    save_tiny_bart(folder, seed=5, vocab_size=50265, positions=1024)
    *_, after = load_model(str(folder)).write(["The same text."], Decoding())
    assert after != before


def test_an_end_token_typed_in_a_text_stays_text(tiny_model):
    assert Model(tiny_model).encode(["Close the tag with </s> here."])[0].count(2) == 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "safetensors"),
        (lambda f: (f / "model.safetensors").write_bytes(b"half a download"), "cannot be loaded"),
        (lambda f: (f / "config.json").unlink(), "config.json"),
        (lambda f: (f / "tokenizer.json").unlink(), "tokenizer"),
        (
            lambda f: save_file(
                {k: v for k, v in load_file(f / "model.safetensors").items() if "fc1" not in k},
                f / "model.safetensors",
            ),
            "lack",
        ),
    ],
)
def test_a_damaged_folder_is_refused_with_its_cause(tiny_model, tmp_path, damage, cause):
    damage(folder := shutil.copytree(tiny_model, tmp_path / "model"))
    with pytest.raises(ModelError, match=cause):
        list(Model(str(folder)).write(["Some text."], Decoding()))


@pytest.mark.parametrize(
    ("name", "value"),
    [("GISTLAB_DEVICE", "toaster"), ("GISTLAB_DEVICE", "cuda:99"), ("GISTLAB_PRECISION", "int3")],
)
def test_an_impossible_placement_names_its_setting(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ModelError, match=f"{name} is {value}"):
        choose_placement()


@pytest.mark.parametrize("tokens", [3, 700])
def test_attention_by_plain_bf16_products_is_the_fused_kernels(tokens):
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 2, 5, tokens, 16).bfloat16()
    bias = (torch.arange(tokens) < torch.tensor([tokens, 2])[:, None, None, None]).bfloat16().log()
    exact = attention(query.float(), key.float(), value.float(), bias.float())
    torch.testing.assert_close(attention(query, key, value, bias).float(), exact, atol=0.03, rtol=0)
