"""What a system's settings must meet. Each gives the options of the method that it runs, if it runs one."""

from gistlab.errors import InputError
from gistlab.factorsum.options import NO_MODEL, Options
from gistlab.factorsum.summary import check_options
from gistlab.systems.settings import Settings
from gistlab.three_m.options import ClusterOptions


def factorsum(settings: Settings) -> Options:
    if settings.length == "natural":
        raise InputError("Its length can be reference or advisor.")
    if settings.ranker == "textrank" and settings.guidance:
        raise InputError("TextRank follows no guidance.")
    check_options(options := settings.for_document())
    return options


def extractive(settings: Settings) -> Options:
    return factorsum(settings.without_model)


def three_m(settings: Settings) -> ClusterOptions:
    _needs_model(settings)
    return settings.for_cluster("3m")


def blend(settings: Settings) -> ClusterOptions:
    return settings.for_cluster("blend")


def seq2seq(settings: Settings) -> None:
    _needs_model(settings)
    if settings.length not in (None, "natural"):
        raise InputError("Its length can only be natural.")


def _needs_model(settings: Settings) -> None:
    if settings.model == NO_MODEL:
        raise InputError("It needs a model.")
