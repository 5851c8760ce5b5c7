"""A workbench for controllable summarization.

The names are imported when first used, so that `import gistlab` and `gistlab --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gistlab.errors import GistlabError
    from gistlab.factorsum.summary import summarize
    from gistlab.metrics.rouge import rouge
    from gistlab.study.scoring import score_best_worst
    from gistlab.three_m.summary import summarize_cluster

__all__ = ["GistlabError", "rouge", "score_best_worst", "summarize", "summarize_cluster"]

_MODULES = {
    "GistlabError": "errors",
    "rouge": "metrics.rouge",
    "score_best_worst": "study.scoring",
    "summarize": "factorsum.summary",
    "summarize_cluster": "three_m.summary",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gistlab' has no attribute '{name}'")
    return getattr(import_module(f"gistlab.{_MODULES[name]}"), name)
