"""How far answers can be trusted: agreement between volunteers, and the pull of a place on the screen."""

import numpy as np
import pandas as pd

from gistlab.study.answers import counted, item_columns
from gistlab.study.definition import LETTERS
from gistlab.study.scoring import Judgements, best_worst, by_criterion, identification

_SPLITS = 100
_ROWS_SPLIT = 500_000  # in all: the more rows, the less one split differs from the next


def votes(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each text shown: 1 if it was best or chosen, -1 if worst, and otherwise 0.

    A `task` is one question about one set of texts, and a `unit` is one of its texts.
    """
    context = answers.reindex(columns=["criterion", "document", "annotator"], fill_value="")
    context = context.reset_index(drop=True).astype("category")
    if "best" in answers:
        judged = Judgements.of(answers)
        shown, vote = judged.shown, judged.votes
    else:
        numbers = np.arange(1, answers["documents"].max() + 1)
        shown = np.where(numbers <= answers[["documents"]].to_numpy(), numbers, -1)
        vote = (shown == answers[["chosen"]].to_numpy()).astype(int)
    keys = ["criterion", "document", *np.sort(shown).T]
    rows, places = np.nonzero(shown >= 0)
    table = context.assign(task=context.groupby(keys).ngroup()).iloc[rows].reset_index(drop=True)
    table = table.assign(row=rows, item=shown[rows, places], vote=vote[rows, places])
    return table.assign(unit=table.groupby(["task", "item"]).ngroup())


def reliability(answers: pd.DataFrame) -> pd.DataFrame:
    """A row a criterion. A figure is blank until some task has been judged twice."""
    rows = []
    for criterion, part in by_criterion(counted(answers)):
        table = votes(part)
        table = table[table.groupby("unit")["vote"].transform("size") > 1]
        if "best" in answers:
            alpha = _alpha(table["unit"], table[["vote"]])
        else:
            chosen = table[table["vote"] == 1]
            alpha = _alpha(chosen["task"], pd.get_dummies(chosen["item"], dtype=int))
        rows.append((criterion, _split_half(table), alpha))
    return pd.DataFrame(rows, columns=["criterion", "split-half ρ", "Krippendorff's α"])


def position_bias(answers: pd.DataFrame) -> pd.DataFrame:
    """Places on the screen, scored as if they were systems. Without bias, each interval holds `expected`."""
    answers = counted(answers)
    if "best" not in answers:
        rows = []
        for place in range(1, answers["documents"].max() + 1):
            found = identification(
                answers[answers["documents"] >= place].assign(main=place, chosen=answers["place"])
            )
            rows.append((LETTERS[place - 1], found.accuracy, found.low, found.high, found.chance))
        return pd.DataFrame(rows, columns=["place", "share chosen", "low", "high", "expected"])
    items = answers[item_columns(answers)].to_numpy()
    letters = np.array([*LETTERS[: items.shape[1]], ""], object)
    places = answers.drop(columns="criterion", errors="ignore")
    places[item_columns(answers)] = letters[np.where(items == "", -1, np.arange(items.shape[1]))]
    for name in ("best", "worst"):
        chosen = answers[name].to_numpy()
        places[name] = letters[np.where(chosen == "", -1, (items == chosen[:, None]).argmax(1))]
    scores = best_worst(places).scores
    rows = sorted((row.item, row.score, row.low, row.high, 0.0) for row in scores)
    return pd.DataFrame(rows, columns=["place", "score", "low", "high", "expected"])


def agreement(answers: pd.DataFrame) -> pd.Series:
    """For each volunteer, excluded or not: the correlation of their votes with the included others' mean."""
    table = votes(answers)
    weight = pd.Series(answers.index.isin(counted(answers).index)[table["row"]]).astype(int)
    own = table["vote"] * weight
    others = weight.groupby(table["unit"]).transform("sum") - weight
    table["rest"] = (own.groupby(table["unit"]).transform("sum") - own) / others.where(others > 0)
    table = table.dropna(subset="rest")
    both, who = table[["vote", "rest"]], table["annotator"]
    centred = both - both.groupby(who).transform("mean")
    sums = (centred**2).assign(product=centred["vote"] * centred["rest"]).groupby(who).sum()
    spread = (sums["vote"] * sums["rest"]) ** 0.5
    return sums["product"] / spread.where(spread > 1e-9)


def _split_half(table: pd.DataFrame) -> float:
    """Spearman's ρ between each text's scores in two halves of every task's judgements, split at random."""
    if table.empty:
        return np.nan
    chance, halves, vote = np.random.default_rng(0), [], table["vote"].to_numpy()
    _, first, row = np.unique(table["row"], return_index=True, return_inverse=True)
    tasks, text = table["task"].to_numpy()[first], table.groupby(["document", "item"]).ngroup().to_numpy()
    for _ in range(min(_SPLITS, 1 + _ROWS_SPLIT // len(tasks))):
        # Sorted by task and then by chance, rows go to the halves by turns.
        half = (np.argsort(np.argsort(tasks + chance.random(len(tasks)))) % 2)[row]
        halves.append(np.bincount(2 * text + half, vote) / np.bincount(2 * text + half))
    one, other = (pd.DataFrame(np.array(halves)[:, side::2].T).rank() for side in (0, 1))
    one, other = one - one.mean(), other - other.mean()
    return float(((one * other).sum() / ((one**2).sum() * (other**2).sum()) ** 0.5).mean())


def _alpha(units: pd.Series, values: pd.DataFrame) -> float:
    """Krippendorff's α with squared distances; for categories, give a column of 0 and 1 for each."""
    expected = values.var().sum()
    return float(1 - values.groupby(units).transform("var").mean().sum() / expected) if expected else np.nan
