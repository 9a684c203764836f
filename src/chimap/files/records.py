"""Records from a file."""

from __future__ import annotations

import pandas as pd

from chimap.files.file import Batch, File


def load_records(file: File) -> Batch:
    """All the lines of a record file, as a pandas frame."""
    return Batch(pd.read_csv(file.path, keep_default_na=False, na_values=[""]))
