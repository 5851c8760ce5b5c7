"""Measures what a plan's systems write, record by record."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from zlib import crc32

import numpy as np

from gistlab.errors import InputError
from gistlab.experiments.data import digest
from gistlab.experiments.plan import ROUGE, Plan
from gistlab.experiments.store import Outcome
from gistlab.experiments.writing import Numbered, Trial, systems_of, trials
from gistlab.factorsum.views import sample_views
from gistlab.metrics.batch import Batch
from gistlab.metrics.rouge import oracle_sentence, rouge_of_batch
from gistlab.metrics.traits import traits_of_batch
from gistlab.systems.subject import Subject
from gistlab.text.sentences import split_sentences

_DECIMALS = 6


def outcomes(plan: Plan, records: Iterable[Numbered]) -> Iterator[Outcome]:
    for trial in trials(plan, records):
        if not isinstance(trial, Trial):
            yield Outcome(number=trial[0], id=trial[1].id, error=trial[1].error)
            continue
        found: dict[str, Any] = {}
        try:
            if not trial.error:
                found = _scores(trial, plan) if plan.writes else {"values": _coverage(trial.subject, plan)}
                found["digest"] = digest(trial.record)
        except InputError as error:
            trial.fail(error)
        yield Outcome(number=trial.number, id=trial.record.id, error=trial.error, **found)


def _scores(trial: Trial, plan: Plan) -> dict[str, Any]:
    batch, subject, columns = Batch(trial.summaries), trial.subject, [np.array(trial.words, float)[:, None]]
    if subject.references:
        columns.append(100 * rouge_of_batch(batch, subject.references).reshape(batch.size, -1))
    elif ROUGE[0] in plan.measures:
        columns.append(np.full((batch.size, len(ROUGE)), np.nan))
    values = np.hstack([*columns, 100 * traits_of_batch(batch, subject.documents)])  # [cell, measure]
    return {"lines": batch.lines, "members": batch.members, "values": values.round(_DECIMALS).tolist()}


def _coverage(subject: Subject, plan: Plan) -> list[list[float]]:
    """Appendix A of FactorSum: the share of the reference's oracle sentences that some view holds."""
    sentences = subject.sentences
    oracles = [oracle_sentence(line, sentences) for line in split_sentences(subject.reference)]
    rows = []
    for settings in (named.settings for named in systems_of(plan).values() if named):
        # With one seed, all documents would miss the same places, and the interval would be too narrow.
        seed = crc32(subject.text.encode(), settings.seed)
        views = list(islice(sample_views(len(sentences), seed, settings.sampling), settings.views))
        covered = set().union(*views)
        rows.append([100 * sum(oracle in covered for oracle in oracles) / len(oracles), len(views[0])])
    return rows
