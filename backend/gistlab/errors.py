"""The failures that a user can mend. Each message is one plain sentence, fit to show as it is."""


class GistlabError(Exception):
    """Anything that stops a job for a reason that its message explains."""


class InputError(GistlabError, ValueError):
    """A text, file, record or setting cannot be used."""


class NoWordsError(InputError):
    """A text is empty, which one document of several may be."""


class ModelError(GistlabError):
    """A model cannot be found, downloaded, loaded or run."""
