"""Correspondence analysis: from a table of counts, or a survey, to a map of its associations."""

from importlib import import_module
from typing import TYPE_CHECKING

from chimap.errors import ChimapWarning, ConvergenceError, InputError
from chimap.methods import METHODS
from chimap.notes import Note

if TYPE_CHECKING:
    from chimap import datasets
    from chimap.engine.cloud import CategoryCloud, Cloud, NumericCloud
    from chimap.files.file import File
    from chimap.functions.independence import Independence, independence
    from chimap.functions.inspection import Inspection, inspect
    from chimap.functions.mosaic import mosaic
    from chimap.functions.tables import crosstab, distances, profiles, read_records, read_table
    from chimap.jobs.job import Job
    from chimap.jobs.running import Outcome, run
    from chimap.methods.ca import CAResult, ca
    from chimap.methods.cca import CCAResult, cca
    from chimap.methods.dca import DCAResult, dca
    from chimap.methods.famd import FAMDResult, famd
    from chimap.methods.jca import JCAResult, jca
    from chimap.methods.lra import LRAResult, lra
    from chimap.methods.mca import MCAResult, mca
    from chimap.methods.mfa import MFAResult, mfa
    from chimap.methods.nsca import NSCAResult, nsca
    from chimap.methods.pca import PCAResult, pca
    from chimap.methods.waves import WavesResult, waves
    from chimap.methods.within import WithinResult
    from chimap.results.base import Result
    from chimap.results.clusters import Clusters
    from chimap.results.findings import Description, Finding
    from chimap.results.fitted import FittedVariables
    from chimap.results.registry import load
    from chimap.results.resampling import Bootstrap, Resampling
    from chimap.results.survey import SurveyResult
    from chimap.results.table import TableResult
    from chimap.scene.view import MapOptions

__version__ = "0.2.0"
__all__ = [
    "Bootstrap",
    "CAResult",
    "CCAResult",
    "CategoryCloud",
    "ChimapWarning",
    "Cloud",
    "Clusters",
    "ConvergenceError",
    "DCAResult",
    "Description",
    "FAMDResult",
    "File",
    "Finding",
    "FittedVariables",
    "Independence",
    "InputError",
    "Inspection",
    "JCAResult",
    "Job",
    "LRAResult",
    "MCAResult",
    "MFAResult",
    "MapOptions",
    "NSCAResult",
    "Note",
    "NumericCloud",
    "Outcome",
    "PCAResult",
    "Resampling",
    "Result",
    "SurveyResult",
    "TableResult",
    "WavesResult",
    "WithinResult",
    "ca",
    "cca",
    "crosstab",
    "datasets",
    "dca",
    "distances",
    "famd",
    "independence",
    "inspect",
    "jca",
    "load",
    "lra",
    "mca",
    "mfa",
    "mosaic",
    "nsca",
    "pca",
    "profiles",
    "read_records",
    "read_table",
    "run",
    "waves",
]

# Names load on first use, so that `chimap --help` imports no numerical library.
_HOMES = {
    "engine.cloud": "CategoryCloud Cloud NumericCloud",
    "files.file": "File",
    "functions.independence": "Independence independence",
    "functions.inspection": "Inspection inspect",
    "functions.mosaic": "mosaic",
    "functions.tables": "crosstab distances profiles read_records read_table",
    "jobs.job": "Job",
    "jobs.running": "Outcome run",
    "methods.within": "WithinResult",
    "results.base": "Result",
    "results.clusters": "Clusters",
    "results.findings": "Description Finding",
    "results.fitted": "FittedVariables",
    "results.registry": "load",
    "results.resampling": "Bootstrap Resampling",
    "results.survey": "SurveyResult",
    "results.table": "TableResult",
    "scene.view": "MapOptions",
    **{f"methods.{name}": f"{name} {name.upper()}Result {name.capitalize()}Result" for name in METHODS},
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
