"""Each system's way from a record to its summary at any budget. The slow work is done before the budget."""

from collections.abc import Callable, Iterable

from gistlab.baselines.budget import best_that_fit, opening
from gistlab.baselines.rankers import Ranker, textrank
from gistlab.baselines.seq2seq import end_to_end
from gistlab.factorsum.analysis import Wishes
from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.guidance import GUIDANCES, Texts
from gistlab.factorsum.options import MAX_BUDGET, NO_MODEL
from gistlab.systems.settings import Settings
from gistlab.systems.subject import Subject, last
from gistlab.text.words import count_words
from gistlab.three_m import summary as of_clusters
from gistlab.three_m.blend import Blend
from gistlab.three_m.main_document import choose_main
from gistlab.three_m.writing import write

Writer = Callable[[int], str]  # from a budget to a sentence a line


def factorsum(subject: Subject, settings: Settings) -> Writer:
    options = settings.for_document()
    texts = Texts(
        advisor=subject.advice(settings.guide) if settings.guide else None,
        reference=subject.reference if settings.uses_reference else None,
    )
    analysis = subject.analysis(settings)
    candidates = analysis.pool.candidates
    if settings.ranker == "textrank":
        summary = best_that_fit([candidate.text for candidate in candidates], textrank)
    else:
        choose = analysis.chooser(GUIDANCES[options.guidance_name], Wishes(texts, options.weight))
        assert choose, "the settings were checked"

        def summary(budget: int) -> str:
            return _lines(candidates[c] for c in choose(budget))

    own = settings.length and min(count_words(getattr(texts, settings.length)), MAX_BUDGET)
    return lambda budget: summary(max(1, (own or budget) + settings.correction))


def extractive(subject: Subject, settings: Settings) -> Writer:
    """A cluster goes to Blend, whose predictor knows clusters, unless FactorSum's settings are given."""
    if len(subject.texts) > 1 and not (settings.guidance or settings.length):
        return blend(subject, Settings(model=NO_MODEL))
    return factorsum(subject, settings.without_model)


def three_m(subject: Subject, settings: Settings) -> Writer:
    """It writes anew for each budget, since it paces itself by it."""
    reading, main, options = subject.cluster, _main(subject, settings), settings.for_cluster("3m")

    def summary(budget: int) -> str:
        writing = last(write(reading, main, budget, options))
        return _lines(of_clusters.compose(reading, main, writing, options, budget))

    return summary


def blend(subject: Subject, settings: Settings) -> Writer:
    reading, main, options = subject.cluster, _main(subject, settings), settings.for_cluster("blend")
    written = []
    if settings.model != NO_MODEL:
        draft = settings.draft or of_clusters.starting_budget(reading.cluster)
        written = last(write(reading, main, draft, options)).candidates
    mix = Blend(reading, main, written)
    choose = mix.chooser(options.weight)
    return lambda budget: _lines(mix.pool.candidates[c] for c in choose(budget))


def lead(subject: Subject, settings: Settings) -> Writer:
    return lambda budget: opening(subject.sentences, budget)


def ranked(ranker: Ranker, subject: Subject, settings: Settings) -> Writer:
    return best_that_fit(subject.sentences, ranker)


def seq2seq(subject: Subject, settings: Settings) -> Writer:
    """It writes once, and the text is cut to each budget."""
    sentences = [*map(subject.like_source, end_to_end(subject.text, settings.model, settings.tokens))]
    if settings.length:
        return lambda budget: "\n".join(sentences)
    return lambda budget: opening(sentences, budget)


def _main(subject: Subject, settings: Settings) -> int:
    reference = subject.reference if settings.uses_reference else None
    return choose_main(subject.cluster, settings.main, reference, settings.seed).document


def _lines(candidates: Iterable[Candidate]) -> str:
    return "\n".join(candidate.text for candidate in candidates)
