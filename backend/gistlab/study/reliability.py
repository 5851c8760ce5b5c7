"""How far answers can be trusted: agreement between volunteers, and the pull of a place on the screen."""

import numpy as np
import pandas as pd

from gistlab.study.answers import counted, item_columns
from gistlab.study.definition import LETTERS
from gistlab.study.scoring import Judgements, best_worst, by_criterion, identification

_SPLITS = 100


def votes(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each text shown: 1 if it was best or chosen, -1 if worst, and otherwise 0.

    A `task` is one question about one set of texts, and a `unit` is one of its texts.
    """
    context = answers.reindex(columns=["criterion", "document", "annotator"], fill_value="")
    if "best" in answers:
        judged = Judgements.of(answers)
        shown, vote = judged.shown, judged.votes
    else:
        numbers = np.arange(1, answers["documents"].max() + 1)
        shown = np.where(numbers <= answers[["documents"]].to_numpy(), numbers, -1)
        vote = (shown == answers[["chosen"]].to_numpy()).astype(int)
    keys = [context["criterion"].to_numpy(), context["document"].to_numpy(), *np.sort(shown).T]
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
            rows.append((criterion, _split_half(table), _alpha(table, "unit", "vote", interval=True)))
        else:
            rows.append((criterion, _split_half(table), _alpha(table[table["vote"] == 1], "task", "item")))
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
    items = answers[item_columns(answers)]
    letters = dict(zip(items, LETTERS, strict=False))
    places = {column: np.where(items[column] == "", "", letter) for column, letter in letters.items()}
    for name in ("best", "worst"):
        places[name] = (
            items.eq(answers[name], axis=0).idxmax(axis=1).map(letters).mask(answers[name] == "", "")
        )
    scores = best_worst(answers.assign(**places, criterion="")).scores
    rows = sorted((row.item, row.score, row.low, row.high, 0.0) for row in scores)
    return pd.DataFrame(rows, columns=["place", "score", "low", "high", "expected"])


def agreement(answers: pd.DataFrame) -> pd.Series:
    """For each volunteer, excluded or not: the correlation of their votes with the included others' mean."""
    table = votes(answers)
    weight = pd.Series(answers.index.isin(counted(answers).index)[table["row"]]).astype(int)
    own = table["vote"] * weight
    others = weight.groupby(table["unit"]).transform("sum") - weight
    table["rest"] = (own.groupby(table["unit"]).transform("sum") - own) / others.where(others > 0)
    return pd.Series(
        {who: correlation(part["vote"], part["rest"]) for who, part in table.groupby("annotator")}
    )


def correlation(one: pd.Series, other: pd.Series, method: str = "pearson") -> float:
    """NaN, and no warning, where either has no spread."""
    both = pd.DataFrame({"one": one, "other": other}).dropna()
    return float(both["one"].corr(both["other"], method)) if both.nunique().min() > 1 else np.nan


def _split_half(table: pd.DataFrame) -> float:
    """Spearman's ρ between each text's scores in two halves of every task's judgements, split at random."""
    if table.empty:
        return np.nan
    chance, found = np.random.default_rng(0), []
    _, first, row = np.unique(table["row"], return_index=True, return_inverse=True)
    tasks, text = table["task"].to_numpy()[first], table.groupby(["document", "item"]).ngroup().to_numpy()
    for _ in range(_SPLITS):
        # Sorted by task and then by chance, rows go to the halves by turns.
        half = (np.argsort(np.argsort(tasks + chance.random(len(tasks)))) % 2)[row]
        means = np.bincount(2 * text + half, table["vote"]) / np.bincount(2 * text + half)
        found.append(correlation(pd.Series(means[::2]), pd.Series(means[1::2]), "spearman"))
    return float(pd.Series(found).mean())


def _alpha(table: pd.DataFrame, unit: str, value: str, interval: bool = False) -> float:
    from nltk.metrics import AnnotationTask, binary_distance, interval_distance

    if table[value].nunique() < 2:
        return np.nan
    data = table[["row", unit, value]].to_numpy().tolist()
    return float(AnnotationTask(data, interval_distance if interval else binary_distance).alpha())
