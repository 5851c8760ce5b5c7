"""What a run's measures, systems and settings mean, for someone who has not read the papers."""

from gistlab.experiments.plan import LABELS, Plan
from gistlab.factorsum.guidance import GUIDANCES
from gistlab.systems import SYSTEMS
from gistlab.tables import Table

_MEASURES = {
    "rouge1": "The words shared with the reference.",
    "rouge2": "The pairs of neighbouring words shared with the reference.",
    "rougeLsum": "The words that stand in the same order as in a sentence of the reference.",
    "rougeSU4": "The words, and the pairs up to four words apart, shared with the reference.",
    "coverage": "The share of the source sentences nearest to the reference's that fall into some view.",
    "support": "The sentences that are copied from the source, or safely trimmed. A paraphrase is not.",
    "novel1": "The words that the source lacks.",
    "novel2": "The pairs of neighbouring words that the source lacks.",
    "repetition": "The runs of three words that the summary has used before.",
    "position": "Where the sentences come from: 0 is a document's start, and 100 its end.",
}
_PARTS = {
    "": "F1 balances precision and recall.",
    "precision": "Precision is their share of the summary, so it favours short ones.",
    "recall": "Recall is their share of the reference, so it favours long summaries.",
}
_SETTINGS = {
    "model=none": "No model runs, so all sentences are the source's own.",
    "length": "The summary is as long as this text, whatever the budget; natural means uncut.",
    "views": "How many samples of the document the model summarizes: the paper's n_d.",
    "sampling": "The share of the document's sentences in each view: the paper's s_f.",
    "ensemble": "These systems' summaries stand in for the views.",
    "ranker": "What chooses the sentences, in place of FactorSum's combiner.",
    "weight": "How strongly the guidance steers or, in Blend, how much the main document counts.",
    "paper": "As published: the input is cut to 1,000 tokens, and the sentences are not checked.",
    "auto": "The main document is chosen without the reference.",
    "oracle": "The main document is the one nearest to the reference.",
    "random": "The main document is chosen at random.",
    "static-mmr": "Sentences are weighed once, and not again as the summary grows.",
    "no-minor-documents": "Only the main document is read.",
    "no-discrimination": "The other documents are read word by word, as the main one is.",
    "copy-transformer": "All documents are read alike, and no sentence is weighed: the paper's baseline.",
    "input-length": "The tokens to which a cluster's documents are cut, all together.",
}


def about_measure(measure: str) -> str:
    metric, _, part = measure.partition("_")
    return _MEASURES[metric] + f" {_PARTS[part]}" * metric.startswith("rouge")


def terms(plan: Plan) -> Table:
    """Only those that this run uses."""
    systems, settings = {}, {}
    known = {name: guidance.about for name, guidance in GUIDANCES.items()} | _SETTINGS
    for name in plan.systems:
        base, _, rest = name.partition(":")
        if name in plan.summaries:
            systems[name] = "The dataset's own summaries, at their real length."
        elif base in SYSTEMS:
            systems[base] = SYSTEMS[base].about
            for part in rest.split(","):
                if words := [word for word in (part, *part.split("=")) if word in known]:
                    settings[f"…:{words[0]}"] = known[words[0]]
    others = {LABELS[measure]: _MEASURES[measure] for measure in plan.measures if measure in _MEASURES}
    if plan.writes:
        others["Budget"] = "The words that a system is asked for. Words, or real length, is what it wrote."
    others["Signature"] = "It is the same for two runs only if their settings, models and data are."
    return [["Name", "Meaning"], *map(list, (systems | settings | others).items())]
