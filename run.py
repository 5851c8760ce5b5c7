"""Sets gistlab up in .venv, if that is not done yet, and runs it. Needs only Python 3.11 or newer.

python run.py            open the app
python run.py test       run the tests; further arguments go to pytest
python run.py lint       run ruff, mypy and the check of imports
python run.py COMMAND    any gistlab command, such as: summarize report.pdf
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
LINTERS = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]]


def run(program: str, *arguments: str, folder: Path | None = None) -> int:
    process = subprocess.Popen([str(PROGRAMS / program), *arguments], cwd=folder)
    # The program gets the terminal's Ctrl-C too, and may need a while to save its work.
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    status = process.wait()
    signal.signal(signal.SIGINT, before)
    return status if status >= 0 else 128 - status


def tested_torch() -> str:
    """The lower bound in requirements.txt. A CPU build can be asked for only by its exact version."""
    (version,) = re.findall(r"^torch>=([\d.]+)", (ROOT / "requirements.txt").read_text("utf-8"), re.MULTILINE)
    return f"torch=={version}"


def install(*arguments: str, silent: bool = False) -> bool:
    command = [str(PROGRAMS / "python"), "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    # Standard output is kept for the command's results.
    output = subprocess.DEVNULL if silent else sys.stderr
    return subprocess.call(command, stdout=output, stderr=output, cwd=ROOT) == 0


def set_up(extra: str | None) -> None:
    """Install the project, unless the same requirements were installed before."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Setting gistlab up. This takes a few minutes, once.", file=sys.stderr, flush=True)
    if not (PROGRAMS / "pip").exists() and not (PROGRAMS / "pip.exe").exists():
        venv.create(ENVIRONMENT, with_pip=True)
    # On Linux, PyPI's torch brings gigabytes of CUDA. So look for the CPU build: first where pip is set
    # to look, then at PyTorch's own index. Failing both, the next step takes PyPI's.
    if sys.platform == "linux" and not shutil.which("nvidia-smi"):
        for place in ([], ["--index-url", TORCH_CPU_INDEX]):
            if install(f"{tested_torch()}+cpu", "--no-deps", *place, silent=True):
                break
    if not install("--editable", f".[{extra}]" if extra else "."):
        sys.exit("The set-up failed; pip's message above says why.")
    stamp.touch()


def main(command: str = "serve", *arguments: str) -> int:
    if command.startswith("-") and command not in ("-h", "--help"):
        return main("serve", command, *arguments)
    set_up(command if command in ("test", "lint") else None)
    if command == "test":
        return run("pytest", *arguments, folder=ROOT)
    if command == "lint":
        return max(run(*linter, folder=ROOT) for linter in LINTERS)
    return run("gistlab", command, *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("gistlab needs Python 3.11 or newer.")
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
