"""Runs the commands and the Python in README.md and docs/, a page at a time, in order, in an empty folder.

- In an `sh` block, each `gistlab …` and `python3 run.py …` is run, and `accelerate launch … -m gistlab …`
  as one process. Square brackets are dropped. `serve` stops where the server would start, and `train`
  within a second. Other lines (installs, benchmarks), `run.py test` and `run.py lint` are skipped.
- A `python` block is run if it has the line `import gistlab`. It is given the texts in `NAMES`.
- Elsewhere, a `gistlab …` in backticks must name a real command, and only its options.
- A file that a command reads is made up from its name, by `example`, unless an earlier command wrote it.
- Any model that is not a folder is the tiny one. STUDY_ID is a study with answers. $NAME is what the page
  says that `$NAME` stands for.
- A block is skipped if the line before it is `<!-- not run -->`.
"""

import gzip
import html
import io
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from clusters import FERRY, REFERENCE, retellings
from made_files import lines, pdf, word_file
from typer.main import get_command
from typer.testing import CliRunner

from gistlab.cli.commands import app
from gistlab.engine import checkpoint, model
from gistlab.study.archive import read_archive
from gistlab.study.store import Store
from gistlab.three_m import stored

ROOT = Path(__file__).parents[1]
FIRST_FORMAT = ROOT / "tests" / "first_format"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NAMES = {"text": FERRY[0], "abstract": REFERENCE} | dict(
    zip(("courier", "ledger", "wire"), FERRY, strict=True)
)

_BLOCK = re.compile(r"^(<!-- not run -->\s+)? *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"\s*(?:gistlab|python3? run\.py|accelerate launch .*-m gistlab)(?!\S)(.*)")
_FILE = re.compile(r"[\w./-]+\.(txt|md|html|pdf|docx|jsonl?|csv|xlsx|parquet)(\.gz)?")


def examples(page):
    """Each is a command's words, or Python's source."""
    text = page.read_text("utf-8")
    variables = dict(re.findall(r"`(\$\w+)` stands for\s+`([^`]+)`", text))
    for skipped, language, block in _BLOCK.findall(text):
        if language == "python" and not skipped and "import gistlab" in block.splitlines():
            yield block
        if language == "sh" and not skipped:
            for command in filter(None, map(_COMMAND.match, block.replace("\\\n", " ").splitlines())):
                line = re.sub(r"\$\w+", lambda name: variables[name[0]], re.sub(r"[][]", "", command[1]))
                words = shlex.split(re.split(r" [|>] ", line)[0], comments=True) or ["serve"]
                if words[0] not in ("test", "lint"):
                    yield words


def example(name, words):
    """A dataset holds clusters if the command speaks of them, and has summaries by `pegasus`."""
    text = retellings(1, seed=name)[0]
    clustered = re.search(r"\b(multi|3m|blend|clusters|main-document)\b", " ".join(words))
    records = [
        {"id": f"d{n}", "reference": REFERENCE, "summaries": {"pegasus": FERRY[n].split("\n\n")[1]}}
        | ({"documents": retellings(2, n)} if clustered else {"document": retellings(1, n)[0]})
        for n in range(2)
    ]
    sheet = pd.json_normalize(records).rename(columns={"summaries.pegasus": "pegasus"})
    if words[:2] == ["study", "score"]:
        return (FIRST_FORMAT / "answers.csv").read_bytes()
    if words[:2] == ["study", "import"]:
        return (FIRST_FORMAT / "study.json").read_bytes()
    makers = {
        "txt": text.encode,
        "md": text.encode,
        "html": lambda: "".join(f"<p>{html.escape(part)}</p>" for part in text.split("\n\n")).encode(),
        "pdf": lambda: pdf(lines(text, 100)),
        "docx": lambda: word_file(*text.split("\n\n")),
        "jsonl": lambda: "\n".join(map(json.dumps, records)).encode(),
        "json": lambda: json.dumps(records).encode(),
        "csv": lambda: sheet.to_csv(index=False).encode(),
        "xlsx": lambda: (sheet.to_excel(file := io.BytesIO(), index=False), file.getvalue())[1],
        "parquet": sheet.to_parquet,
    }
    kind, packed = _FILE.fullmatch(name).groups()
    return gzip.compress(makers[kind]()) if packed else makers[kind]()


def make_files(words, written):
    """`written` gathers the commands' outputs. A dataset's name on the Hub becomes a folder."""
    for before, word in zip(["", *words], words, strict=False):
        on_hub = before == "evaluate" and re.fullmatch(r"[\w-]+/[\w-]+", word)
        name = f"{word}/test.jsonl" if on_hub else word
        if before == "--out":
            written.append(word)
        elif _FILE.fullmatch(name) and not any(Path(name).is_relative_to(out) for out in written):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(example(name, words))


@pytest.fixture
def reader(tmp_path, monkeypatch, tiny_model):
    """Someone in an empty folder, with one study. Gives the values of the manual's placeholders."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GISTLAB_HOME", str(tmp_path / "home"))
    for name in ("OPEN_BROWSER", "PUBLIC_DEMO", "PUBLIC_URL"):  # so that what `serve` sets is undone
        monkeypatch.setenv(f"GISTLAB_{name}", "")
    monkeypatch.setattr("gistlab.cli.serve._check_free", lambda host, port: None)
    monkeypatch.setattr("streamlit.web.cli._main_run", lambda *arguments, **options: None)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(
        checkpoint, "local_folder", lambda name: Path(name if Path(name).is_dir() else tiny_model)
    )
    monkeypatch.setattr(stored, "DEFAULT_MODEL", None)  # the shipped 3M fits only the real model
    monkeypatch.setattr(model.Model, "input_limit", 64)  # an untrained model writes until it is stopped
    model._kept.cache_clear()
    study = Store().restore(read_archive((FIRST_FORMAT / "study.json").read_bytes(), "study.json"))
    yield {"STUDY_ID": study.id, "URL": "https://example.org"}
    model._kept.cache_clear()


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_a_pages_examples_run(page, reader):
    names, written = dict(NAMES), []
    for each in examples(page):
        if isinstance(each, str):
            exec(compile(each, page.name, "exec"), names)
            continue
        make_files(words := [reader.get(word, word) for word in each], written)
        words += ["--minutes", "0.01"] * (words[0] == "train")
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, f"gistlab {shlex.join(each)}\n{result.output}"


def test_the_examples_are_found():
    found = [each for page in PAGES for each in examples(page)]
    commands = {each[0] for each in found if isinstance(each, list)}
    assert commands >= get_command(app).commands.keys() and any(isinstance(each, str) for each in found)


def test_a_command_in_the_text_has_the_options_that_it_is_given():
    mentions = [
        m for page in PAGES for m in re.findall(r"`gistlab ([^`]+)`", _BLOCK.sub("", page.read_text("utf-8")))
    ]
    assert mentions
    for mention in (m for m in mentions if not re.fullmatch(r"[\w ]+ \d+", m)):  # not a stored format's name
        command, words = get_command(app), mention.split()
        while hasattr(command, "commands") and words and re.fullmatch(r"[a-z\d]+", words[0]):
            command = command.commands[words.pop(0)]
        options = {"--help", *(name for p in command.params for name in (*p.opts, *p.secondary_opts))}
        assert set(re.findall(r"--[\w-]+", mention)) <= options, mention
