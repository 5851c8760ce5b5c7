"""This process's place among those that `accelerate launch` starts. They meet only in the run's folder."""

import os
from dataclasses import dataclass

# What torch's launcher sets, and what MPI's do, which accelerate uses for several CPU processes.
_RANK = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK")
_SIZE = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE")


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    def takes(self, record: int) -> bool:
        return record % self.size == self.rank


ALONE = Team()


def join_team() -> Team:
    """Call it before torch is loaded: it leaves this process one GPU to see."""
    team = Team(_first(_RANK, 0), _first(_SIZE, 1))
    if team.size > 1 and "LOCAL_RANK" in os.environ:
        local = os.environ["LOCAL_RANK"]
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", local).split(",")
        os.environ["CUDA_VISIBLE_DEVICES"] = visible[int(local) % len(visible)]
    return team


def _first(names: tuple[str, ...], default: int) -> int:
    return next((int(os.environ[name]) for name in names if name in os.environ), default)
