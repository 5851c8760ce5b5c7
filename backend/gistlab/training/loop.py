"""The seq2seq models' training loop. It runs alone or under `accelerate launch`, and resumes if killed."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import nn

from gistlab.errors import ModelError
from gistlab.training.folder import Checkpoint, Claim, writing_to

_WARM_UP = 0.03  # of the schedule


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    epochs: float = 1.0
    seconds: float | None = None  # the schedule is compressed to fit
    batch: int = 2  # examples in a step, for each process
    validations: int = 4
    checkpoint_seconds: float = 120.0
    seed: int = 0


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    done: float = 0.0  # the share of the schedule
    examples: int = 0
    loss: float | None = None  # a running mean
    validated: int = 0  # how many times
    validation_loss: float | None = None
    best_loss: float | None = None

    def __str__(self) -> str:
        return (
            f"{self.done:4.0%}  {self.seconds / 60:.1f} min  {self.examples:,} examples  "
            f"loss {self.loss:.4f}  validation loss {self.validation_loss:.4f}"
        )


class Trainee(nn.Module):
    """Called with one example, it returns the loss."""

    def save(self, folder: Path) -> None:
        raise NotImplementedError


def start() -> Accelerator:
    """Joins the other processes, if there are any."""
    # A cluster of one document leaves the minor documents' parts unused.
    return Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])


def fit(
    accelerator: Accelerator,
    trainee: Trainee,
    examples: Sequence[Any],
    validation: Sequence[Any],
    schedule: Schedule,
    folder: Path,
    signature: str,
    stopping: Callable[[], bool] = lambda: False,
) -> Iterator[Progress]:
    """Yields after each step. The folder gets the weights that did best on validation.

    A checkpoint is resumed only if it has the same `signature`, which should cover the data and the model.
    A run that has finished before yields nothing. Once `stopping`, it ends at the next step's checkpoint.
    """
    trained = {name: weight for name, weight in trainee.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), schedule.learning_rate, (0.9, 0.998), weight_decay=0.01)
    model, optimizer = accelerator.prepare(trainee, optimizer)
    width = schedule.batch * accelerator.num_processes
    signature = f"{signature} {width} {schedule.seed}"
    checkpoint = Checkpoint(folder, trained, optimizer, signature)
    claim = Claim(folder, f"{signature} {schedule.learning_rate} {schedule.epochs} {schedule.seconds}")
    progress = Progress(done=1.0) if claim.is_finished() else Progress(**checkpoint.load())
    if accelerator.is_main_process and not claim.is_finished():
        with writing_to(folder):
            claim.stake()
    steps, example_at = (
        max(1, round(schedule.epochs * len(examples) / width)),
        _shuffled(examples, schedule.seed),
    )
    began, saved = time.monotonic() - progress.seconds, progress.seconds
    while progress.done < 1:
        torch.manual_seed(hash((schedule.seed, progress.step, accelerator.process_index)))
        rate = min(max(progress.done, 1 / steps) / _WARM_UP, 1 - progress.done)
        for group in optimizer.param_groups:
            group["lr"] = schedule.learning_rate * rate
        first = progress.step * width + accelerator.process_index * schedule.batch
        loss = _step(accelerator, model, optimizer, [example_at(first + i) for i in range(schedule.batch)])
        # All processes must act on the same clock.
        loss, progress.seconds, stop = _mean(accelerator, loss, time.monotonic() - began, stopping())
        progress.step, progress.examples = progress.step + 1, progress.examples + width
        progress.loss = loss if progress.loss is None else 0.95 * progress.loss + 0.05 * loss
        timed = progress.seconds / schedule.seconds if schedule.seconds else 0
        progress.done = min(1.0, max(progress.step / steps, timed))
        best = False
        if (due := int(progress.done * schedule.validations)) > progress.validated:
            progress.validated, progress.validation_loss = due, _validate(accelerator, trainee, validation)
            if progress.best_loss is None or progress.validation_loss < progress.best_loss:
                best, progress.best_loss = True, progress.validation_loss
        # The checkpoint must know of the best weights, or a resumed run would replace them with worse.
        keep = best or stop or progress.seconds - saved >= schedule.checkpoint_seconds
        if accelerator.is_main_process:
            with writing_to(folder):
                if best:
                    trainee.save(folder)
                if keep and progress.done < 1:
                    checkpoint.save(asdict(progress))
                    saved = progress.seconds
        yield progress
        if stop:
            break
    accelerator.wait_for_everyone()
    if accelerator.is_main_process and progress.done == 1:
        claim.finish()
        checkpoint.path.unlink(missing_ok=True)
    accelerator.end_training()


def _shuffled(examples: Sequence[Any], seed: int) -> Callable[[int], Any]:
    @lru_cache(maxsize=2)
    def order(epoch: int) -> list[Any]:
        return random.Random(f"{seed} {epoch}").sample(examples, len(examples))

    return lambda place: order(place // len(examples))[place % len(examples)]


def _step(accelerator: Accelerator, model: nn.Module, optimizer: Any, batch: list[Any]) -> float:
    """One example at a time, so that nothing is padded."""
    total = 0.0
    model.train()
    for left, example in enumerate(batch, 1 - len(batch)):
        with accelerator.no_sync(model) if left else nullcontext():
            loss = model(example) / len(batch)
            accelerator.backward(loss)
        total += loss.item()
    if not accelerator.clip_grad_norm_(model.parameters(), 1.0).isfinite():
        raise ModelError("Training has diverged. Try a lower --learning-rate.")
    optimizer.step()
    optimizer.zero_grad()
    return total


@torch.no_grad()
def _validate(accelerator: Accelerator, trainee: Trainee, validation: Sequence[Any]) -> float:
    trainee.eval()
    own = validation[accelerator.process_index :: accelerator.num_processes]
    total, count = _mean(accelerator, sum(trainee(example).item() for example in own), len(own))
    return total / count


def _mean(accelerator: Accelerator, *values: float) -> list[float]:
    return accelerator.reduce(torch.tensor(values, device=accelerator.device).float(), "mean").tolist()
