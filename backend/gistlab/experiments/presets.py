"""The two papers' experiments. A new one is one entry in `PRESETS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from gistlab.errors import InputError
from gistlab.experiments.setup import Setup
from gistlab.three_m.design import ABLATIONS

_PAPER = "factorsum-paper"
_VIEWS = (5, 10, 20)  # n_d


@dataclass(frozen=True)
class Preset:
    label: str
    about: str
    systems: Callable[[Setup], Sequence[str]]
    budgets: tuple[int, ...] = ()
    axis: str = "budget"  # the setting along which its plot runs
    correction: Literal["never", "optional", "needed"] = "never"  # fitted on the validation file
    with_outputs: bool = False  # the dataset's own summaries join in
    of_views: bool = False  # it measures document views, and writes no summary
    asks: tuple[str, ...] = ()  # the fields of the setup in which it takes a list of models


def _advisors(setup: Setup) -> list[str]:
    if len(setup.advisors) < 2:
        raise InputError("An ensemble needs two advisors or more: models, or the dataset's own summaries.")
    return [
        f"{_PAPER}:{source}{ranker}".rstrip(":,")
        for source in ("", f"ensemble={'+'.join(setup.advisors)},")
        for ranker in ("", "ranker=textrank", "reference")
    ]


def _domains(setup: Setup) -> list[str]:
    if not setup.checkpoints:
        raise InputError("The domain matrix needs checkpoints: one model of views for each training domain.")
    if len(setup.advisors) not in (0, len(setup.checkpoints)):
        raise InputError(
            "The domain matrix takes one advisor for each checkpoint, in the same order, or none."
        )
    pairs = zip(setup.checkpoints, setup.advisors, strict=False)
    return [
        *(f"{_PAPER}:model={checkpoint}" for checkpoint in setup.checkpoints),
        *(f"{_PAPER}:model={checkpoint},advisor,advisor={advisor}" for checkpoint, advisor in pairs),
        *(f"seq2seq:{advisor},length=natural" for advisor in setup.advisors),
    ]


def _paper(*settings: str) -> Callable[[Setup], list[str]]:
    return lambda setup: [f"{_PAPER}:{given}".rstrip(":") for given in settings]


def _three_m(*settings: str) -> list[str]:
    return [f"3m:paper,{given}" for given in settings]


PRESETS = {
    "factorsum-guidance": Preset(
        "FactorSum, Table 2: budget and content guidance",
        "A fixed budget, or the length of the reference or of an advisor: another system's summary. "
        "The content follows nothing, the document's opening, or the advisor.",
        _paper(
            *("", "length=reference", "length=advisor"),
            *("lead", "lead,length=reference", "advisor", "advisor,length=advisor"),
        ),
        correction="needed",
        with_outputs=True,
    ),
    "factorsum-domains": Preset(
        "FactorSum, Table 3: train and test domains",
        "Each checkpoint, a model trained on one domain, on each dataset. Give each an advisor, a model "
        "whose summary steers the content, to add the steered rows and the advisor alone.",
        _domains,
        correction="optional",
        asks=("checkpoints", "advisors"),
    ),
    "factorsum-ensemble": Preset(
        "FactorSum, Table 4: views or an ensemble",
        "Sentences from views (summaries of random samples of the document) against those from several "
        "systems' summaries. FactorSum's combiner, TextRank or the reference chooses among them.",
        _advisors,
        correction="optional",
        asks=("advisors",),
    ),
    "factorsum-coverage": Preset(
        "FactorSum, Table 5: oracle coverage",
        "A view is a random sample of a document's sentences, and the oracle sentences are those nearest to "
        "the reference's. What share of them falls into some view? It needs no model.",
        lambda setup: [
            f"{_PAPER}:sampling={sampling},views={views}"
            for sampling in (0.1, 0.2, 0.25, 0.33, 0.5)
            for views in _VIEWS
        ],
        axis="views",
        of_views=True,
    ),
    "factorsum-sampling": Preset(
        "FactorSum, Figure 2: number and size of views",
        "5, 10 and 20 views (n_d), each a random fifth or half of the sentences (s_f), beside the model "
        "that reads the document's opening.",
        lambda setup: [
            *(f"{_PAPER}:lead,sampling={s},views={views}" for s in (0.2, 0.5) for views in _VIEWS),
            "seq2seq",
        ],
        axis="views",
        correction="optional",
    ),
    "factorsum-budgets": Preset(
        "FactorSum, Figure 3: the budget curve",
        "At every budget, with the content following nothing, the document's opening, an advisor (another "
        "system's summary) or the reference.",
        _paper("", "lead", "advisor", "reference"),
        budgets=tuple(range(50, 401, 25)),
        with_outputs=True,
    ),
    "3m-baselines": Preset(
        "3M, Table 1: baselines",
        "3M as published, beside LexRank, TextRank, MMR, CopyTransformer and the dataset's own summaries. "
        "With oracle, the main document is the one nearest to the reference.",
        lambda setup: [*_three_m("auto", "oracle", "copy-transformer"), "lexrank", "textrank", "mmr"],
        with_outputs=True,
    ),
    "3m-ablations": Preset(
        "3M, Table 3: ablations",
        "3M as published, with each part switched off in turn, and with a random main document in place of "
        "the oracle: the one nearest to the reference.",
        lambda setup: _three_m(
            "oracle", *(f"oracle,{name}" for name in ABLATIONS if name != "copy-transformer"), "random"
        ),
    ),
    "3m-input-length": Preset(
        "3M, Figure 2: input length",
        "The documents cut to 500, 1,000, 1,500 and 2,000 tokens. Differences are from 1,000.",
        lambda setup: _three_m(*(f"oracle,input-length={tokens}" for tokens in (1000, 500, 1500, 2000))),
        axis="input-length",
    ),
}

OWN_CHOICE = Preset("Your own systems", "", lambda setup: [])


def preset_of(setup: Setup) -> Preset:
    """Refuses what the preset lacks, and what it would ignore."""
    if setup.preset is not None and setup.preset not in PRESETS:
        raise InputError(f"The presets are {', '.join(PRESETS)}, and not {setup.preset}.")
    preset = PRESETS.get(setup.preset or "", OWN_CHOICE)
    for field, what, most in (("checkpoints", "Checkpoints", 0), ("advisors", "Several advisors", 1)):
        if len(getattr(setup, field)) > most and field not in preset.asks:
            takers = " and ".join(name for name, other in PRESETS.items() if field in other.asks)
            raise InputError(f"{what} are only for {takers}.")
    if setup.validation and preset.correction == "never":
        raise InputError("A validation file is only for the presets that fit a budget correction.")
    if preset.correction == "needed" and not setup.validation:
        raise InputError(f"{setup.preset} fits its budget correction on a validation file, so give one.")
    if preset.of_views and (setup.systems or setup.budgets):
        raise InputError(f"{setup.preset} writes no summaries, so it takes neither systems nor budgets.")
    return preset
