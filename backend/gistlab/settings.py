"""What the environment sets: the home folder, the database, the token and the default model."""

import os
import secrets
import tempfile
from pathlib import Path

from gistlab.errors import GistlabError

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
    if not path.exists() or not path.read_text().strip():
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:  # owner only
            file.write(secrets.token_urlsafe(24))
        Path(file.name).replace(path)
    return path.read_text().strip()
