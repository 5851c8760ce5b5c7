import json
from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

from gistlab.engine.model import Model, load_model
from gistlab.factorsum.advisor import advisor_input
from gistlab.factorsum.analysis import Reading
from gistlab.factorsum.batch import summarize_dataset
from gistlab.factorsum.options import Options
from gistlab.factorsum.views import deal_rounds, document_views, sample_views
from gistlab.text.datasets import BadRecord
from gistlab.text.document import parse_document


@given(st.lists(st.integers(1, 300), min_size=1, max_size=300), st.integers(0, 9))
def test_each_round_deals_every_sentence_once_and_overfills_no_view(lengths, seed):
    for views in islice(deal_rounds(lengths, 1000, seed), 2):
        assert sorted(i for view in views for i in view) == list(range(len(lengths)))
        assert all(view == sorted(view) and sum(lengths[i] for i in view) <= 1000 for view in views)


def test_the_papers_views_are_ordered_fifths_that_the_seed_decides():
    views = list(islice(sample_views(100, 0), 20))
    assert all(len(set(view)) == 20 and view == sorted(view) for view in views)
    assert views == list(islice(sample_views(100, 0), 20)) != list(islice(sample_views(100, 1), 20))


def test_more_rounds_keep_the_earlier_views(article, tiny_model):
    document, model = parse_document(article), Model(tiny_model)
    one, two, seven = (
        document_views(document, model, o) for o in (Options(), Options(rounds=2), Options(views=7))
    )
    assert (len(one), len(two)) == (5, 10)
    assert two[:5] == one != two[5:]
    assert seven == two[:7]


def test_no_text_is_cut_however_long_the_document(article, tiny_model):
    document, model = parse_document(article * 8), Model(tiny_model)
    views = document_views(document, model, Options())
    texts = [" ".join(document.sentences[i].text for i in view) for view in views]
    assert len(views) > 25
    assert max(map(len, model.encode(texts))) < model.input_limit


def test_the_advisor_reads_as_much_as_fits_from_all_over_the_document(article, tiny_model):
    reading, model = Reading(article), Model(tiny_model)
    text = advisor_input(reading, model)
    assert model.input_limit - 30 < len(model.encode([text])[0]) < model.input_limit
    assert any(sentence in text for sentence in reading.source.sentences[-10:])


def test_with_a_wide_batch_a_datasets_views_are_written_together_and_only_once(
    tiny_model, article, tmp_path, monkeypatch
):
    texts = [paragraph for paragraph in article.split("\n\n") if len(paragraph.split()) > 60][:5]
    lines = [json.dumps({"document": text}) for text in [*texts[:2], " ", *texts[2:]]]
    (dataset := tmp_path / "set.jsonl").write_text("\n".join(lines), encoding="utf-8")
    monkeypatch.setenv("GISTLAB_HOME", str(tmp_path))
    network, batches = load_model(tiny_model).network, []
    write = network.write
    monkeypatch.setattr(network, "batch_size", 20)
    monkeypatch.setattr(
        network, "write", lambda sources, *a: batches.append(len(sources)) or write(sources, *a)
    )
    results = list(summarize_dataset(dataset, Options(model=tiny_model)))
    assert [isinstance(result, BadRecord) for result in results] == [False, False, True, False, False, False]
    assert batches == [3, 2]
