"""The 3M model itself, on a tiny random BART whose new parts and adapter are all set at random."""

from dataclasses import replace

import pytest
import torch
from clusters import FERRY, REFERENCE
from transformers import BartForConditionalGeneration

from gistlab.engine.model import load_model
from gistlab.engine.search import Beam, Rules
from gistlab.text.datasets import Record
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.design import ABLATIONS, Design
from gistlab.three_m.layout import lay_out
from gistlab.three_m.model import Stepper, ThreeM
from gistlab.three_m.parts import _redistribute
from gistlab.three_m.sentence_ends import SentenceEnds
from gistlab.three_m.stored import Trained
from gistlab.training.three_m import Examples, Recipe, ThreeMTrainee


@pytest.fixture(scope="module")
def backbone_model(tiny_model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GISTLAB_PRECISION", "fp32")
        yield load_model(tiny_model)


@pytest.fixture(scope="module")
def trainee(backbone_model):
    torch.manual_seed(0)
    trainee = ThreeMTrainee(backbone_model, Recipe(Design())).eval()
    for weight in trainee.parameters():
        if weight.requires_grad:  # in half precision, as they are stored
            weight.data = (weight.data + 0.1 * torch.randn_like(weight)).half().float()
    trainee.parts.source_pooling.scale.fill_(1.0)
    return trainee


@pytest.fixture(scope="module")
def model(trainee, backbone_model, tmp_path_factory):
    trainee.save(folder := tmp_path_factory.mktemp("3m"))
    return ThreeM(backbone_model, Trained.open(folder))


def example_of(backbone_model, design, documents=FERRY):
    return Examples(backbone_model, Recipe(design))(Record("ferry", documents, (REFERENCE,)))[0]


def memory_of(model, layout, design):
    reading = model.read(layout, design)
    while True:
        try:
            next(reading)
        except StopIteration as end:
            return end.value


def stepper_of(model, backbone_model, layout, design):
    ends = SentenceEnds(layout.tokens, backbone_model.tokenizer.decode)
    return Stepper(model, memory_of(model, layout, design), design, ends)


def step_through(stepper, tokens, stride=1):
    past = stepper.allocate([len(stepper.memory)], 1, len(tokens))
    stepper.encode(stepper.memory, past, 0)
    return torch.cat(
        [stepper.step(past, [tokens[i : i + stride]], [i]) for i in range(0, len(tokens), stride)]
    ).cpu()


@pytest.mark.parametrize(("ablation", "stride"), [(None, 1), *((name, 7) for name in ABLATIONS)])
def test_decoding_step_by_step_equals_the_training_pass(trainee, model, backbone_model, ablation, stride):
    design = Design().switched(ablation, None)
    example = example_of(backbone_model, design)
    trainee.recipe = Recipe(design)
    with torch.no_grad():
        whole = trainee.predict(example)[0].log_probabilities
    stepped = step_through(
        stepper_of(model, backbone_model, example.layout, design), example.tokens[:-1], stride
    )
    assert len(example.ends) > 3
    torch.testing.assert_close(stepped, whole, atol=2e-3, rtol=0)
    torch.testing.assert_close(stepped.exp().sum(1), torch.ones(len(stepped)), atol=1e-3, rtol=0)


def test_each_ablation_changes_the_prediction(model, backbone_model):
    tokens, seen = example_of(backbone_model, Design()).tokens[:80], []
    for ablation in (None, *ABLATIONS):
        design = Design().switched(ablation, None)
        layout = lay_out(Cluster(FERRY), 0, backbone_model, design)
        seen.append(step_through(stepper_of(model, backbone_model, layout, design), tokens, 80))
    assert all(not torch.equal(a, b) for n, a in enumerate(seen) for b in seen[:n])


def test_untrained_and_on_one_document_it_equals_the_backbone(backbone_model, tiny_model):
    example = example_of(backbone_model, Design(), FERRY[:1])
    layout, fed = example.layout, example.tokens[:60]
    ours = step_through(stepper_of(ThreeM(backbone_model, None), backbone_model, layout, Design()), fed, 60)
    plain = BartForConditionalGeneration.from_pretrained(tiny_model)
    theirs = plain(
        torch.tensor([layout.input_of(layout.read)]), decoder_input_ids=torch.tensor([fed])
    ).logits[0]
    torch.testing.assert_close(ours.exp(), theirs.softmax(1), atol=1e-5, rtol=1e-3)


def test_a_minor_sentences_vector_depends_on_that_sentence_alone(model, backbone_model):
    def vectors(*minors):
        model._encoded.clear()
        layout = lay_out(Cluster([FERRY[0], *minors]), 0, backbone_model, Design())
        return memory_of(model, layout, Design()).sentences

    kept = "Divers will examine the wreck of the ferry on Friday."
    one = vectors(f"The harbour was closed to all shipping overnight. {kept}")
    other = vectors(f"{kept} Nobody at the company would answer questions about the fire.")
    torch.testing.assert_close(one[1], other[0], atol=1e-4, rtol=0)
    assert (one[0] - other[1]).abs().max() > 0.05


@pytest.mark.parametrize("mmr", ["dynamic", "static"])
def test_mmr_changes_when_a_sentence_ends_and_only_then(model, backbone_model, mmr):
    example = example_of(backbone_model, Design())
    stepper, tokens = stepper_of(model, backbone_model, example.layout, Design(mmr=mmr)), example.tokens[:-1]
    step_through(stepper, tokens, 11)
    scores = [place.mmr for place in stepper.path(tokens)]
    changes = [n for n in range(1, len(scores)) if not torch.equal(scores[n], scores[n - 1])]
    assert changes == (example.ends[1:] if mmr == "dynamic" else [])


def test_mmr_deals_out_the_minor_sentences_share_and_leaves_the_words_theirs():
    attention, mmr = torch.tensor([[0.5, 0.1, 0.3, 0.1]]), torch.tensor([[1.0, 3.0]]).log()
    torch.testing.assert_close(
        _redistribute(attention, torch.tensor([0, 1]), mmr), torch.tensor([[0.5, 0.1, 0.1, 0.3]])
    )


def test_the_steps_coverage_penalties_add_up_to_gehrmanns(model, backbone_model):
    stepper = stepper_of(model, backbone_model, example_of(backbone_model, Design()).layout, Design())
    past, total = stepper.allocate([len(stepper.memory)], 2, 40), 0
    stepper.encode(stepper.memory, past, 0)
    for place in range(40):
        stepper.step(past, [[2], [place]], [place, place])
        total += stepper.coverage_penalty()
    coverage = stepper.path([2] * 40)[-1].coverage
    assert abs(coverage.sum() - 40) < 1e-3 and total[0] > 1
    assert abs(total[0] - 5 * (coverage.clamp(min=1).sum() - len(coverage))) < 0.01


@pytest.mark.parametrize(("penalty", "best"), [(0.0, 3), (2.0, 4)])
def test_a_penalty_makes_the_likelier_beam_lose(penalty, best):
    penalties = iter(torch.tensor([[0.0, 0.0], [penalty, 0.0]]))
    beam = Beam(Rules(start=2, end=2, max_length=3, beams=2), lambda: next(penalties))
    beam.advance(torch.tensor([[-9.0, -9, -9, 1, 0]] * 2))
    beam.advance(torch.tensor([[-9.0, -9, 9, -9, -9]] * 2))
    assert beam.done and beam.tokens == [2, best, 2]


def test_the_adapted_model_shares_the_backbones_weights(model, backbone_model):
    plain, adapted = (bart.decoder.layers[0] for bart in (backbone_model.network.bart, model.bart))
    assert adapted.up.base is plain.up and adapted.down is plain.down
    assert model.bart.decoder.words is backbone_model.network.bart.decoder.words


def test_another_main_document_encodes_only_what_is_new(model, backbone_model, monkeypatch):
    cluster, read, counts = Cluster(FERRY), model.bart.read, []
    monkeypatch.setattr(model.bart, "read", lambda inputs: counts.append(len(inputs)) or read(inputs))
    model._encoded.clear()
    for main in (0, 1, 2, 0):
        memory_of(model, lay_out(cluster, main, backbone_model, Design()), Design())
    assert counts[1:] == [1 + len(cluster.usable(0)), 1, 0]


def test_what_the_model_cannot_read_word_by_word_joins_the_minor_sentences(backbone_model):
    cluster = Cluster([" ".join([FERRY[0]] * 4), FERRY[1]])
    layout = lay_out(cluster, 0, backbone_model, Design())
    assert 900 < len(layout.input_of(layout.read)) <= 1024
    assert layout.read + layout.scored == cluster.usable(0) + cluster.usable(1)
    cut = lay_out(cluster, 1, backbone_model, replace(Design(), input_length=500))
    assert 450 < sum(len(cut.tokens[i]) for i in cut.read + cut.scored) <= 500


def test_a_stop_inside_a_sources_sentence_does_not_end_the_summarys(backbone_model):
    sources = ["Dr. Lee paid $3.5 million in the U.S. last year.", "“It was too much,” she said of the U.S."]
    tokens, unseen = (
        backbone_model.sentence_tokens(sources),
        backbone_model.sentence_tokens(["Nobody agreed."]),
    )
    summary = [2, *tokens[0], *unseen[0], *tokens[1]]
    ends = SentenceEnds(tokens, backbone_model.tokenizer.decode).places(summary)
    assert ends == [0, len(tokens[0]), len(tokens[0]) + len(unseen[0]), len(summary) - 1]
