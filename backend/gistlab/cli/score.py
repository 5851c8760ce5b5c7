from dataclasses import asdict
from pathlib import Path

from gistlab.cli.console import JsonOption, print_json, print_text, read_input, tell


def score(summary_file: Path, reference_file: Path, as_json: JsonOption = False) -> None:
    """Score a summary against a reference with stemmed ROUGE. For rougeLsum, put a sentence on each line."""
    from gistlab.metrics.rouge import rouge, script_notes

    summary, reference = read_input(summary_file), read_input(reference_file)
    scores = asdict(rouge(summary, reference))
    for note in script_notes([reference], summary):
        tell(note)
    if as_json:
        print_json(scores)
        return
    print_text(f"{'':<10}{'precision':>10}{'recall':>10}{'F1':>10}")
    for metric, values in scores.items():
        print_text(f"{metric:<10}" + "".join(f"{100 * value:>10.2f}" for value in values.values()))
