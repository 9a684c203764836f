"""A wide table from a file."""

from __future__ import annotations

import pandas as pd

from chimap.files.file import Cells, File


def load_table(file: File) -> Cells:
    """The labels and numbers of the table in a file, with any margins still in it."""
    frame = pd.read_csv(file.path, index_col=0, keep_default_na=False, na_values=[""])
    return Cells(frame.to_numpy(), frame.index, frame.columns)
