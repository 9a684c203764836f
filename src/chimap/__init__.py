"""Correspondence analysis: from a table of counts, or a survey, to a map of its associations."""

from importlib import import_module
from typing import TYPE_CHECKING

from chimap.errors import ChimapWarning, ConvergenceError, InputError

if TYPE_CHECKING:
    from chimap import datasets
    from chimap.api.models import load
    from chimap.api.pictures import mosaic
    from chimap.api.surveys import famd, jca, mca
    from chimap.api.tables import crosstab, distances, independence, profiles, read_records, read_table
    from chimap.api.twoway import ca, cca, lra, nsca, pca
    from chimap.engine.cloud import Cloud
    from chimap.files.file import File

__version__ = "0.1.0"
__all__ = [
    "ChimapWarning", "Cloud", "ConvergenceError", "File", "InputError", "ca", "cca", "crosstab", "datasets",
    "distances", "famd", "independence", "jca", "load", "lra", "mca", "mosaic", "nsca", "pca", "profiles",
    "read_records", "read_table",
]  # fmt: skip

# Names load on first use, so that `chimap --help` imports no numerical library.
_HOMES = {
    "api.models": "load",
    "api.pictures": "mosaic",
    "api.surveys": "famd jca mca",
    "api.tables": "crosstab distances independence profiles read_records read_table",
    "api.twoway": "ca cca lra nsca pca",
    "engine.cloud": "Cloud",
    "files.file": "File",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("datasets", "sklearn"):
            return import_module(f"chimap.{name}")
        for home, names in _HOMES.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"chimap.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'chimap' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
