"""What a run keeps in its folder beside the weights: whose they are, and the checkpoint to resume from."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from gistlab.engine.checkpoint import WEIGHT_FILES
from gistlab.errors import GistlabError, InputError
from gistlab.saving import replacing
from gistlab.three_m.stored import FILE_NAME

CHECKPOINT = "checkpoint.safetensors"
_CLAIM = "training.json"


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # safetensors and tokenizers give the system's errors as text, in exceptions of their own.
        named = re.search(r"([^:]+) \(os error \d+\)", str(error))
        if not (reason := named[1].strip() if named else getattr(error, "strerror", None)):
            raise
        raise GistlabError(
            f"Cannot write to {folder}: {reason}; when that is mended, run the same command again."
        ) from error


@dataclass(frozen=True)
class Claim:
    """Says which run the folder's weights are from, so that no other replaces them."""

    folder: Path
    run: str

    def is_finished(self) -> bool:
        return self._holds_weights() and self._read() == {"run": self.run, "finished": True}

    def stake(self) -> None:
        ours = self._read().get("run") == self.run or (self.folder / CHECKPOINT).exists()
        if self._holds_weights() and not ours:
            raise InputError(
                f"{self.folder} holds a model from other data or settings; choose another folder."
            )
        self._write(finished=False)
        for left in self.folder.glob(".*.partial.*"):  # by a kill, and as large as the model
            shutil.rmtree(left) if left.is_dir() else left.unlink()

    def finish(self) -> None:
        self._write(finished=True)

    def _holds_weights(self) -> bool:
        return any(any(self.folder.glob(pattern)) for pattern in (WEIGHT_FILES, FILE_NAME))

    def _read(self) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return dict(json.loads((self.folder / _CLAIM).read_bytes()))
        return {}

    def _write(self, finished: bool) -> None:
        if self._read() != (facts := {"run": self.run, "finished": finished}):
            with replacing(self.folder / _CLAIM) as partial:
                partial.write_text(json.dumps(facts), "utf-8")


@dataclass(frozen=True)
class Checkpoint:
    """The trained weights and the optimizer's state. accelerate's own checkpoints are pickles."""

    folder: Path
    weights: dict[str, Any]
    optimizer: Any
    signature: str

    @property
    def path(self) -> Path:
        return self.folder / CHECKPOINT

    def save(self, progress: dict[str, Any]) -> None:
        from safetensors.torch import save_file

        tensors = {f"weight {name}": weight.detach() for name, weight in self.weights.items()}
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{number} {name}": tensor for name, tensor in state.items()}
        with replacing(self.path) as partial:
            save_file(tensors, partial, {"signature": self.signature, "progress": json.dumps(progress)})

    def load(self) -> dict[str, Any]:
        """Restores the weights and the optimizer, and returns the progress that was saved with them."""
        from safetensors.torch import load_file

        if not self.path.exists():
            return {}
        try:
            with safe_open(self.path, "pt") as file:
                facts = file.metadata() or {}
        except SafetensorError as error:
            raise InputError(f"{self.path} is damaged. Delete it to train afresh.") from error
        if facts.get("signature") != self.signature:
            raise InputError(
                f"{self.path} is from an unfinished run with other data or settings. "
                "Repeat that command to resume it, or choose another folder."
            )
        state = self.optimizer.state_dict()
        for key, tensor in load_file(self.path).items():
            owner, name = key.split(" ")
            if owner == "weight":
                self.weights[name].data.copy_(tensor)
            else:
                state["state"].setdefault(int(owner), {})[name] = tensor
        self.optimizer.load_state_dict(state)
        return json.loads(facts["progress"])
