"""The table of commands. Each imports what it needs only when it runs."""

import typer

from gistlab.cli import evaluate, multi, score, serve, study, summarize, train

app = typer.Typer(
    help="A workbench for controllable summarization.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(serve.serve)
app.command()(summarize.summarize)
app.command()(multi.multi)
app.command()(score.score)
app.command()(evaluate.evaluate)
app.add_typer(study.app, name="study")
app.add_typer(train.app, name="train")
