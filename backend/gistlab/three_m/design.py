"""The switches of the one 3M model. The paper's ablations are settings of these."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from gistlab.errors import InputError

PAPER_INPUT_LENGTH = 1000  # L


@dataclass(frozen=True)
class Design:
    mmr: Literal["dynamic", "static", "off"] = "dynamic"
    minors: Literal["sentences", "words", "none"] = "sentences"  # how the minor documents are read
    input_length: int | None = None  # the tokens to which all documents together are cut

    def switched(self, ablation: str | None, input_length: int | None) -> "Design":
        if ablation is not None and ablation not in ABLATIONS:
            raise InputError(f"The ablation must be one of {', '.join(ABLATIONS)}, and not {ablation}.")
        return replace(
            self, **ABLATIONS.get(ablation or "", {}), input_length=input_length or self.input_length
        )


# The paper's fourth ablation, a random main document, is a choice of the main document.
ABLATIONS: dict[str, dict[str, Any]] = {
    "static-mmr": {"mmr": "static"},
    "no-minor-documents": {"minors": "none"},
    "no-discrimination": {"minors": "words"},
    "copy-transformer": {"minors": "words", "mmr": "off"},
}
