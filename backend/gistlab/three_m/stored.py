"""A trained 3M on disk: one safetensors file with the new parts, the adapter and the settings."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from gistlab.errors import ModelError
from gistlab.saving import replacing
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.design import Design

SHIPPED = Path(__file__).with_name("weights")
FILE_NAME = "three_m.safetensors"
_FORMAT = "gistlab 3m 1"


@dataclass(frozen=True)
class Trained:
    folder: Path
    backbone: str  # a model's name or folder
    design: Design
    written: int  # when, so that a model in memory is not taken for a newer file

    @classmethod
    def open(cls, folder: Path) -> "Trained":
        try:
            with safe_open(folder / FILE_NAME, "np") as file:
                facts = file.metadata() or {}
            if facts.get("format") != _FORMAT:
                raise ValueError("another format")
            return cls(
                folder,
                facts["backbone"] or str(folder),
                Design(**json.loads(facts["design"])),
                (folder / FILE_NAME).stat().st_mtime_ns,
            )
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise ModelError(f"{folder} holds no {FILE_NAME} that `gistlab train 3m` wrote.") from error

    def tensors(self, owner: str) -> dict[str, Any]:
        """Those of the "parts" or of the "adapter"."""
        with safe_open(self.folder / FILE_NAME, "pt") as file:
            names = (name for name in file.keys() if name.startswith(f"{owner}."))  # noqa: SIM118
            return {name.removeprefix(f"{owner}."): file.get_tensor(name) for name in names}


def locate(model: str) -> tuple[str, Trained | None]:
    """From what --model names to the backbone, and to 3M's parts if they have been trained for it."""
    folder = SHIPPED if model == DEFAULT_MODEL else Path(model).expanduser()
    if not os.access(folder / FILE_NAME, os.F_OK):
        return model, None
    trained = Trained.open(folder)
    return trained.backbone, trained


def save(folder: Path, backbone: str | None, design: Design, **owners: dict[str, Any]) -> None:
    """With no `backbone`, the folder itself holds it."""
    from safetensors.torch import save_file

    tensors = {
        f"{owner}.{name}": tensor.detach().cpu().half().contiguous()
        for owner, named in owners.items()
        for name, tensor in named.items()
    }
    facts = {"format": _FORMAT, "backbone": backbone or "", "design": json.dumps(asdict(design))}
    with replacing(folder / FILE_NAME) as partial:
        save_file(tensors, partial, facts)
