"""What the environment sets: the home folder, the database, the token and the default model."""

import os
import secrets
from pathlib import Path

from gistlab.errors import GistlabError
from gistlab.saving import replacing

DEFAULT_MODEL = "facebook/bart-large-cnn"
DEFAULT_MODEL_BYTES = 1_630_000_000


def home() -> Path:
    """The folder of the cache and the token, made on first use and private to its owner."""
    import platformdirs

    folder = Path(os.environ.get("GISTLAB_HOME") or platformdirs.user_data_dir("gistlab")).expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise GistlabError(
            f"Cannot make the home folder {folder}: {error.strerror}; set GISTLAB_HOME."
        ) from error
    return folder


def database_url() -> str:
    return os.environ.get("GISTLAB_DATABASE_URL") or f"sqlite:///{home() / 'studies.sqlite'}"


def public_url() -> str:
    """The address that volunteers use, or blank."""
    return os.environ.get("GISTLAB_PUBLIC_URL", "").rstrip("/")


def token() -> str:
    """The researcher's token: GISTLAB_TOKEN, or one that is made once and kept in the home folder."""
    if given := os.environ.get("GISTLAB_TOKEN"):
        return given
    path = home() / "token"
    try:
        return _kept_token(path) or _new_token(path)
    except OSError as error:
        raise GistlabError(f"Cannot keep the token in {path}: {error.strerror}.") from error


def _kept_token(path: Path) -> str:
    return path.read_text("utf-8", "replace").strip() if path.exists() else ""


def _new_token(path: Path) -> str:
    from filelock import FileLock

    with FileLock(path.with_suffix(".lock")):  # two servers that start together must agree
        if not _kept_token(path):
            with replacing(path) as partial:
                partial.touch(mode=0o600)
                partial.write_text(secrets.token_urlsafe(24), "utf-8")
    return _kept_token(path)
