"""Whether ROUGE ranks a study's summaries as its volunteers did."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gistlab.metrics.batch import Batch
from gistlab.metrics.rouge import METRICS, rouge_of_batch
from gistlab.study.definition import Item
from gistlab.study.scoring import Judgements, by_criterion
from gistlab.text.sentences import as_lines

_LABELS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeLsum": "ROUGE-Lsum"}
_COLUMNS = ["criterion", "metric", "τ within documents", "documents", "τ of systems"]


def f1_table(items: Sequence[Item]) -> pd.DataFrame:
    """A row for each id and system, but for summaries that are references, and a column for each metric."""
    rows: dict[tuple[str, str], np.ndarray] = {}
    for item in items:
        texts = {name: text for name, text in item.summaries.items() if text not in item.references}
        if texts and item.references:
            scores = rouge_of_batch(Batch([as_lines(text) for text in texts.values()]), item.references)
            rows |= {(item.id, name): f1 for name, f1 in zip(texts, scores[..., 2], strict=True)}
    index = pd.MultiIndex.from_tuples(rows, names=["id", "system"])
    return pd.DataFrame(list(rows.values()), index, METRICS)


def rouge_agreement(answers: pd.DataFrame, f1: pd.DataFrame) -> pd.DataFrame:
    """Kendall's τ between ROUGE F1 and the volunteers' scores: within documents, and of systems."""
    rows = []
    for criterion, part in by_criterion(answers):
        judged = Judgements.of(part)
        shown = pd.DataFrame({"system": judged.names[judged.shown].ravel(), "vote": judged.votes.ravel()})
        shown["id"] = part["document"].to_numpy().repeat(judged.shown.shape[1])
        both = shown.groupby(["id", "system"]).mean().merge(f1, left_index=True, right_index=True)
        documents, systems = both.unstack(), both.groupby("system").mean()
        for metric, label in _LABELS.items() if len(both) else []:
            within = pd.Series(_tau(documents["vote"].to_numpy(), documents[metric].to_numpy()))
            overall = _tau(systems[["vote"]].T.to_numpy(), systems[[metric]].T.to_numpy())[0]
            rows.append((criterion, label, within.mean(), within.count(), overall))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _tau(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Kendall's τ-b of every row at once. Both have NaN for the systems that a row lacks."""
    a, b = (np.nan_to_num(np.sign(values[:, :, None] - values[:, None, :])) for values in (one, other))
    with np.errstate(invalid="ignore"):
        return (a * b).sum((1, 2)) / np.sqrt((a * a).sum((1, 2)) * (b * b).sum((1, 2)))
