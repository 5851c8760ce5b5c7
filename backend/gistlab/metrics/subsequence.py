"""Longest common subsequences, as ROUGE-Lsum needs them."""

from collections.abc import Sequence

Tokens = Sequence[str]


def common_places(line: Tokens, others: Sequence[Tokens]) -> list[list[int]]:
    """For each of the others, the places in `line` of a longest common subsequence."""
    places: dict[str, int] = {}
    for place, token in enumerate(line):
        places[token] = places.get(token, 0) | 1 << place
    return [_lcs(line, places, other) for other in others]


def _lcs(line: Tokens, places: dict[str, int], other: Tokens) -> list[int]:
    """Places in `line`, with ties broken as rouge-score breaks them.

    A column of the usual table is one integer, with a zero bit where the length grows (Hyyrö, 2004).
    """
    column = full = (1 << len(line)) - 1
    steps = []
    for matches in map(places.get, other):
        if matches:
            grown = column & matches
            column = (column + grown | column - grown) & full
            steps.append((matches, ~column))
        elif steps and steps[-1][0]:  # further tokens that match nothing change nothing
            steps.append((0, ~column))
    found, left = [], full
    for matches, grows in reversed(steps):
        # Go up the column, to the first row that matches or at which the length grows.
        if not (row := ((matches | grows) & left).bit_length()):
            break
        if matches >> (row - 1) & 1:
            found.append(row := row - 1)
        left = (1 << row) - 1
    return found
