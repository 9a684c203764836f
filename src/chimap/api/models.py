"""Saved models."""

from __future__ import annotations

import os
from typing import Any

from chimap.results.cca import CCAResult
from chimap.results.surveys import FAMDResult, JCAResult, MCAResult
from chimap.results.twoway import CAResult, LRAResult, NSCAResult, PCAResult
from chimap.saved import archive

_RESULTS: dict[str, Any] = {
    "ca": CAResult, "mca": MCAResult, "pca": PCAResult, "jca": JCAResult,
    "famd": FAMDResult, "cca": CCAResult, "nsca": NSCAResult, "lra": LRAResult,
}  # fmt: skip


def load(path: str | os.PathLike[str]) -> Any:
    """Open a model that `result.save` wrote, as a result of the same kind. Nothing in the file is run."""
    solution = archive.load(path)
    return _RESULTS[solution.method](solution)
