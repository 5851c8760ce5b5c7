"""Finds a model's files, in a folder or on the Hugging Face Hub. Never imports torch."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gistlab.errors import ModelError
from gistlab.settings import DEFAULT_MODEL, DEFAULT_MODEL_BYTES

# Settings, vocabularies and safetensors: no code, and no pickles.
WEIGHT_FILES = "model*.safetensors"
_FILES = ["*.json", "*.txt", "*.model", "*.spm", WEIGHT_FILES]
_VOCABULARIES = ["tokenizer.json", "vocab.json", "*.model"]


def local_folder(name: str) -> Path | None:
    """Where the model is on this computer, or None if it has still to be downloaded."""
    from huggingface_hub import snapshot_download

    with _explained(name):
        if (folder := Path(name).expanduser()).is_dir():
            return _checked(name, folder)
        try:
            folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
        except FileNotFoundError:
            return None
    return None if _lacks(folder) else folder


def fetch(name: str, progress_bar: Any = None) -> Path:
    """The model's folder, after downloading whatever is missing."""
    from huggingface_hub import snapshot_download

    if folder := local_folder(name):
        return folder
    with _explained(name):
        return _checked(name, Path(snapshot_download(name, allow_patterns=_FILES, tqdm_class=progress_bar)))


def download(name: str) -> Iterator[int]:
    """Fetch the model, yielding the bytes received so far. Stop reading to cancel."""
    from tqdm import tqdm

    received, cancelled = 0, False

    class Counter(tqdm):
        def update(self, n: float | None = 1) -> None:
            nonlocal received
            if cancelled:
                raise InterruptedError
            super().update(n)
            received = max(received, int(self.n))

        def display(self, *_: Any, **__: Any) -> None:
            pass

    with ThreadPoolExecutor(1) as pool:
        fetching = pool.submit(fetch, name, Counter)
        try:
            while wait([fetching], timeout=0.3).not_done:
                yield received
        finally:
            cancelled = True
        fetching.result()


def download_bytes(name: str) -> int:
    """The size of the model's weights. The default model's is known without asking the Hub."""
    from huggingface_hub import HfApi

    if name == DEFAULT_MODEL:
        return DEFAULT_MODEL_BYTES
    with _explained(name):
        files = HfApi().model_info(name, files_metadata=True, timeout=10).siblings or []
    return sum(file.size or 0 for file in files if Path(file.rfilename).match(WEIGHT_FILES))


def fingerprint(folder: Path) -> str:
    """A value that changes whenever the folder's weights or settings do."""
    files = sorted(path.resolve() for pattern in _FILES for path in folder.glob(pattern))
    facts = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _lacks(folder: Path) -> str | None:
    needs = {
        "config.json": ["config.json"],
        "weights in the safetensors format (pickled .bin weights are never loaded)": [WEIGHT_FILES],
        "tokenizer files": _VOCABULARIES,
    }
    missing = (need for need, patterns in needs.items() if not any(any(folder.glob(p)) for p in patterns))
    return next(missing, None)


def _checked(name: str, folder: Path) -> Path:
    if lack := _lacks(folder):
        raise ModelError(f"The model {name} has no {lack}.")
    return folder


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # the Hub's client raises its own, its HTTP library's and the system's
        cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            problem = "is neither a folder nor a model that you can download from the Hugging Face Hub"
        elif isinstance(error, OSError) and error.filename:
            problem = f"could not be stored or read: {error.strerror}"
        else:
            problem = "is not on this computer, and the Hugging Face Hub cannot be reached to download it"
        raise ModelError(f"The model {name} {problem}.") from error
