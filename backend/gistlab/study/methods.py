"""A methods paragraph, from a study's real settings and counts."""

from gistlab.study.answers import counted
from gistlab.study.results import Results
from gistlab.study.scoring import resampled


def methods(results: Results) -> str:
    parts = [_protocol(results), results.definition.provenance, _people(results), _statistics(results)]
    return " ".join(filter(None, parts))


def _protocol(results: Results) -> str:
    definition = results.definition
    judged = f"{counted(results.answers)['document'].nunique()} of the study's {len(definition.items)}"
    if not definition.best_worst:
        return (
            f"We ran main-document identification on {judged} clusters. Volunteers read the documents, "
            f"in a rotated order, and a summary that {definition.systems[0]} wrote around one of them, "
            "chosen at random. They said which it was."
        )
    systems, shown = definition.systems, len(definition.practice.options)
    criteria = "; ".join(str(criterion).rstrip(".: ") for criterion in definition.settings.criteria)
    tuples = ", in tuples that balance how often systems appear and meet" * (shown < len(systems))
    return (
        f"We compared {len(systems)} systems ({', '.join(systems)}) by best-worst scaling on {judged} items. "
        f"Volunteers saw the source and {shown} unnamed summaries of it{tuples}, in positions rotated across "
        f"volunteers. They chose the best and the worst on each criterion ({criteria})."
    )


def _people(results: Results) -> str:
    archive = results.archive
    checks = [passed for volunteer in results.judges for passed in results.checks(volunteer)]
    excluded = [f"{v.label}: {v.excluded}" for v in archive.volunteers if v.excluded]
    text = (
        f"After consent and a practice item, {_count(len(results.judges), 'volunteer')} gave "
        f"{_count(results.judgements, 'judgement')}; "
        f"the aim was {archive.definition.settings.judgements} for each task."
    )
    if checks:
        text += (
            f" They passed {sum(checks)} of {_count(len(checks), 'attention check')}; checks are not scored."
        )
    if excluded:
        text += f" We excluded {_count(len(excluded), 'other volunteer')} ({'; '.join(excluded)})."
    else:
        text += " No volunteer was excluded."
    if withdrawn := archive.joined - len(archive.volunteers):
        text += f" {_count(withdrawn, 'volunteer')} withdrew, and their answers were deleted."
    return text


def _statistics(results: Results) -> str:
    words = {"annotator": "volunteers", "document": "documents"}
    units = " and ".join(words[unit] for unit in resampled(counted(results.answers))) or "judgements"
    text = (
        f"The 95% intervals and tests use the standard errors of a bootstrap over {units}, computed in "
        "closed form, with Student's t and Satterthwaite's degrees of freedom."
    )
    if results.definition.best_worst:
        text = (
            f"A system's score is (times best − times worst) / times shown. {text} Pairwise tests are "
            "two-sided, with Holm's correction within each criterion."
        )
    if len(alphas := results.reliability["Krippendorff's α"].dropna()):
        values = " to ".join(dict.fromkeys(f"{alpha:.2f}" for alpha in (alphas.min(), alphas.max())))
        text += f" Krippendorff's α was {values}."
    return text


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
