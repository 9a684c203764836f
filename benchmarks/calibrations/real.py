"""Real tables, as R's packages distribute them."""

import io
import shutil
import subprocess
from functools import cache

import pandas as pd

SOURCES = {
    "mortality": ("FactoMineR", "mortality", "mortality[, 10:18]"),
    "children": ("FactoMineR", "children", "children[1:14, 1:5]"),
    "medals": ("FactoMineR", "JO", "JO"),
    "tea": ("FactoMineR", "tea", "tea[, 1:18]"),
    "authors": ("ca", "author", "author"),
    "housetasks": ("ade4", "housetasks", "housetasks"),
    "occupations": ("datasets", "occupationalStatus", "unclass(occupationalStatus)"),
    **{name: ("vegan", name, name) for name in ("dune", "mite", "BCI", "varespec", "sipoo")},
}


@cache
def real_table(name: str) -> pd.DataFrame:
    """Raises `FileNotFoundError` without R."""
    package, data, expression = SOURCES[name]
    script = f'data({data}, package = "{package}"); write.csv({expression})'
    done = subprocess.run([shutil.which("Rscript") or "Rscript", "-e", script], capture_output=True, check=True)
    return pd.read_csv(io.BytesIO(done.stdout), index_col=0, encoding_errors="replace").reset_index(drop=True)
