"""From a name with its settings, such as `3m:oracle,input-length=500`, to a system that is ready to write."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from gistlab.errors import InputError
from gistlab.factorsum.options import NO_MODEL
from gistlab.factorsum.summary import check_options
from gistlab.systems import SYSTEMS, System
from gistlab.systems.settings import BARE, Settings


@dataclass(frozen=True)
class Named:
    base: str
    system: System
    settings: Settings

    def models(self, summaries: Collection[str] = ()) -> list[str]:
        """All that it runs. An advisor that is one of the dataset's `summaries` is no model."""
        settings = self.settings
        own = [settings.model] if self.system.uses_model and not settings.members else []
        advisors = [name for name in (settings.guide, *settings.members) if name and name not in summaries]
        return [name for name in own + advisors if name != NO_MODEL]


def variants() -> list[str]:
    """The names to offer in a list: each system, and each with one setting that needs no value."""
    names = []
    for base, system in SYSTEMS.items():
        names.append(base)
        for bare, (setting, _) in BARE.items():
            unknown_to_paper = system.paper and bare in ("none", "consensus")
            if setting in system.takes and bare not in ("predicted", "auto") and not unknown_to_paper:
                names.append(f"{base}:{bare}")
    return names


def parse_system(name: str, **defaults: Any) -> Named:
    """`defaults` are the settings that a run gives to all its systems."""
    base, _, rest = name.partition(":")
    if base not in SYSTEMS:
        raise InputError(
            f'"{name}" is neither one of the dataset\'s summaries nor a system: {", ".join(SYSTEMS)}.'
        )
    system, given = SYSTEMS[base], {}
    try:
        for part in filter(None, map(str.strip, rest.split(","))):
            setting, equals, value = part.partition("=")
            if not equals:
                setting, value = ("model", part) if base == "seq2seq" else BARE.get(part, (part, ""))
            if (setting := setting.replace("-", "_")) not in system.takes:
                takes = ", ".join(system.takes).replace("_", "-") or "no settings"
                raise InputError(f'"{part}" is unknown; {base} takes {takes}.')
            given[setting] = value
        named = Named(base, system, Settings.model_validate(defaults | {"paper": system.paper} | given))
        _check(named, given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f'Cannot use the system "{name}": for {first["loc"][0]}: {first["msg"]}.') from error
    except InputError as error:
        raise InputError(f'Cannot use the system "{name}": {error}') from error
    return named


def _check(named: Named, given: Collection[str]) -> None:
    settings, whole = named.settings, named.base == "seq2seq"
    if named.system.uses_model and settings.model == NO_MODEL and not settings.members:
        if named.base in ("3m", "seq2seq"):
            raise InputError("It needs a model.")
        if "model" not in given:  # a name must not pass an extractive summary off as a model's
            raise InputError("It needs a model; without one, use extractive, or put model=none in its name.")
    if settings.length and whole != (settings.length == "natural"):
        raise InputError(f"Its length can be {'natural' if whole else 'reference or advisor'}.")
    if settings.ranker == "textrank" and settings.guidance:
        raise InputError("TextRank follows no guidance.")
    if named.system.follows_main:
        settings.for_cluster(named.base)
    else:
        check_options(settings.for_document())
