"""From a name with its settings, such as `3m:oracle,input-length=500`, to a system that is ready to write."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from gistlab.errors import InputError
from gistlab.factorsum import summary as of_documents
from gistlab.factorsum.guidance import GUIDANCES
from gistlab.factorsum.options import NO_MODEL, Options
from gistlab.systems import SYSTEMS, System
from gistlab.systems.settings import Settings, bare_values
from gistlab.three_m import summary as of_clusters
from gistlab.three_m.options import ClusterOptions
from gistlab.validation import validating


@dataclass(frozen=True)
class Named:
    base: str
    system: System
    settings: Settings
    options: Options | ClusterOptions | None  # FactorSum's or 3M's, if it is one of the two

    def models(self, summaries: Collection[str] = ()) -> list[str]:
        """All that it runs. An advisor that is one of the dataset's `summaries` is no model."""
        settings = self.settings
        own = [settings.model] if self.system.uses_model and not settings.members else []
        advisors = [name for name in (settings.guide, *settings.members) if name and name not in summaries]
        return [name for name in own + advisors if name != NO_MODEL]

    def notes(self) -> list[str]:
        """What a reader of its summaries should be told."""
        if isinstance(self.options, ClusterOptions):
            cut = "The input length only cuts what 3M reads; the model was not trained again at that length."
            return of_clusters.notes_on_settings(self.options) + [cut] * bool(self.options.input_length)
        return of_documents.notes_on_settings(self.options) if self.options else []


def variants() -> list[str]:
    """The names to offer in a list: each system, and each with one setting that needs no value."""
    names = []
    for base, system in SYSTEMS.items():
        names.append(base)
        for bare, (setting, _) in bare_values(system.takes).items():
            usual = bare in (Options(paper=system.paper).guidance_name, Settings().main)
            if not usual and not (system.paper and setting == "guidance" and not GUIDANCES[bare].in_paper):
                names.append(f"{base}:{bare}")
    return names


def parse_system(name: str, **defaults: Any) -> Named:
    """`defaults` are the settings that a run gives to all its systems."""
    base, _, rest = name.partition(":")
    if base not in SYSTEMS:
        raise InputError(
            f'"{name}" is neither one of the dataset\'s summaries nor a system: {", ".join(SYSTEMS)}.'
        )
    system = SYSTEMS[base]
    try:
        given = dict(_setting(part, base) for part in filter(None, map(str.strip, rest.split(","))))
        with validating():
            settings = Settings.model_validate(defaults | {"paper": system.paper} | given)
        options = system.check(settings)
        # A name must not pass an extractive summary off as a model's.
        if system.uses_model and settings.model == NO_MODEL and not (settings.members or "model" in given):
            raise InputError("It needs a model; without one, use extractive, or put model=none in its name.")
    except InputError as error:
        raise InputError(f'Cannot use the system "{name}": {error}') from error
    return Named(base, system, settings, options)


def _setting(part: str, base: str) -> tuple[str, str]:
    system = SYSTEMS[base]
    setting, equals, value = part.partition("=")
    if not equals:
        setting, value = bare_values(system.takes).get(part, (system.bare or "", part))
    if (setting := setting.replace("-", "_")) not in system.takes:
        takes = ", ".join(system.takes).replace("_", "-") or "no settings"
        raise InputError(f'"{part}" is unknown; {base} takes {takes}.')
    return setting, value
