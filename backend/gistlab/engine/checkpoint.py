"""Finds a model's files, in a folder or on the Hugging Face Hub. Never imports torch."""

import errno
import hashlib
import io
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from gistlab.errors import ModelError
from gistlab.settings import DEFAULT_MODEL, DEFAULT_MODEL_BYTES

# Settings, vocabularies and safetensors: no code, and no pickles.
WEIGHT_FILES = "model*.safetensors"
_FILES = ["*.json", "*.txt", "*.model", "*.spm", WEIGHT_FILES]
_VOCABULARIES = ["tokenizer.json", "vocab.json", "*.model"]
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ABANDONED_SECONDS = 600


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


def fetch(name: str) -> Path:
    """The model's folder, after downloading whatever is missing, with a progress bar on a terminal."""
    if folder := local_folder(name):
        return folder
    from tqdm import tqdm

    size = DEFAULT_MODEL_BYTES if name == DEFAULT_MODEL else None
    bar = tqdm(desc=f"Downloading {name}", total=size, unit="B", unit_scale=True, leave=False, disable=None)
    with bar, closing(download(name)) as progress:
        for received in progress:
            bar.update(received - bar.n)
    if folder := local_folder(name):
        return folder
    raise ModelError(f"The model {name} was downloaded, but the Hub's cache has not kept it.")


def download(name: str) -> Generator[int, None, None]:
    """Fetch the model, yielding the bytes received so far. Close it to cancel.

    The Hub's client has no way to cancel, and on Ctrl-C waits for its files. So its progress bar does that.
    """
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    received, cancelled = 0, False

    class Counter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})  # unseen

        def update(self, n: float | None = 1) -> None:
            nonlocal received
            if cancelled:
                raise InterruptedError
            super().update(n)
            received = max(received, int(self.n))

    def receive() -> None:
        with _explained(name, begun=lambda: received > 0):
            _remove_abandoned(name)
            _checked(name, Path(snapshot_download(name, allow_patterns=_FILES, tqdm_class=Counter)))

    if local_folder(name):
        return
    with ThreadPoolExecutor(1) as pool:
        try:
            receiving = pool.submit(receive)
            while wait([receiving], timeout=0.3).not_done:
                yield received
        finally:
            cancelled = True
        receiving.result()


def _remove_abandoned(name: str) -> None:
    """A download that was killed leaves its file, which the Hub's client neither resumes nor removes."""
    from huggingface_hub.constants import HF_HUB_CACHE
    from huggingface_hub.file_download import repo_folder_name

    folder = Path(HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
    for path in folder.glob("blobs/*.incomplete"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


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
def _explained(name: str, begun: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """`begun` says whether anything has been received."""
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
        elif isinstance(error, OSError) and (error.filename or error.errno in _NO_ROOM):
            problem = f"could not be stored or read: {error.strerror}"
        elif begun():
            problem = "was only partly downloaded when the connection broke; try again"
        else:
            problem = "is not on this computer, and the Hugging Face Hub cannot be reached to download it"
        raise ModelError(f"The model {name} {problem}.") from error
