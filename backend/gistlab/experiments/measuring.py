"""Runs a plan's systems on one record, and measures what they write."""

from collections.abc import Iterator
from itertools import groupby, islice
from zlib import crc32

import numpy as np

from gistlab.errors import InputError
from gistlab.experiments.data import digest
from gistlab.experiments.plan import OF_VIEWS, ROUGE, Plan
from gistlab.experiments.store import Outcome
from gistlab.factorsum.views import sample_views
from gistlab.metrics.batch import Batch, rouge_of_batch
from gistlab.metrics.rouge import oracle_sentence
from gistlab.metrics.traits import traits_of_batch
from gistlab.systems.names import parse_system
from gistlab.systems.subject import Subject
from gistlab.text.datasets import BadRecord, Record
from gistlab.text.sentences import split_sentences, split_written
from gistlab.text.words import count_words

_DECIMALS = 6


class Measurer:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.systems = {
            name: parse_system(name, **plan.defaults, correction=plan.corrections.get(name, 0))
            for name in plan.systems
            if name not in plan.summaries
        }

    def __call__(self, number: int, record: Record | BadRecord) -> Outcome:
        """A record that one system cannot take is skipped for all, so that all rows have the same ones."""
        if isinstance(record, BadRecord):
            return Outcome(number=number, id=record.id, error=record.error)
        given = {name: record.summaries.get(name, "") for name in self.plan.summaries}
        subject, known = Subject(record.documents, record.references, given), digest(record)
        try:
            if self.plan.measures == OF_VIEWS:
                return Outcome(number=number, id=record.id, digest=known, values=self._coverage(subject))
            batch = Batch(list(self._summaries(subject)))
            values = self._measures(batch, subject).round(_DECIMALS).tolist()
        except InputError as error:
            return Outcome(number=number, id=record.id, error=f"Cannot use {record.place}. {error}")
        return Outcome(
            number=number, id=record.id, digest=known, lines=batch.lines, members=batch.members, values=values
        )

    def _summaries(self, subject: Subject) -> Iterator[str]:
        for name, cells in groupby(self.plan.cells, lambda cell: cell.system):
            if (named := self.systems.get(name)) is None:
                # ROUGE-Lsum reads lines, so a paragraph would lose to gistlab's own summaries by its form.
                text = subject.advice(name).strip()
                yield text if "\n" in text else "\n".join(split_written(text))
                continue
            write = named.system.writer(subject, named.settings)
            yield from (write(None if self.plan.default_budget else cell.budget) for cell in cells)

    def _measures(self, batch: Batch, subject: Subject) -> np.ndarray:
        """[cell, measure]"""
        columns = [batch.total(np.array([[count_words(line)] for line in batch.lines]))]
        if subject.references:
            columns.append(100 * rouge_of_batch(batch, subject.references).reshape(batch.size, -1))
        elif ROUGE[0] in self.plan.measures:
            columns.append(np.full((batch.size, len(ROUGE)), np.nan))
        return np.hstack([*columns, 100 * traits_of_batch(batch, subject.documents)])

    def _coverage(self, subject: Subject) -> list[list[float | None]]:
        """Appendix A of FactorSum: the share of the reference's oracle sentences that some view holds."""
        sentences = subject.sentences
        oracles = [oracle_sentence(line, sentences) for line in split_sentences(subject.reference)]
        rows: list[list[float | None]] = []
        for named in self.systems.values():
            settings = named.settings
            # With one seed, all documents would miss the same places, and the interval would be too narrow.
            seed = crc32(subject.text.encode(), settings.seed)
            views = list(islice(sample_views(len(sentences), seed, settings.sampling), settings.views))
            covered = set().union(*views)
            rows.append([100 * sum(oracle in covered for oracle in oracles) / len(oracles), len(views[0])])
        return rows
