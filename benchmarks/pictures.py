"""The map and the report of a table with 55 long labels, beside a bare Matplotlib scatter saved as PNG.

python benchmarks/pictures.py
"""

from __future__ import annotations

import tempfile
from itertools import product
from pathlib import Path

import data
import pandas as pd
from harness import against, duration, header, row, seconds
from matplotlib import pyplot

import chimap


def labelled_table() -> pd.DataFrame:
    makers = product(
        ["Northern", "Old Town", "Lakeside", "Royal", "Corner"], ["Bakery", "Dairy", "Orchards", "Farm Shop", "Kitchen"]
    )
    traits = product(
        ["Good for", "Loved by", "Too dear for", "Made for", "Unknown to"],
        ["families", "students", "older people", "locals", "busy mornings", "guests"],
    )
    return pd.DataFrame(
        data.counts(25, 30), [" ".join(words) for words in makers], [" ".join(words) for words in traits]
    )


def main(folder: Path) -> None:
    pyplot.switch_backend("agg")
    result = chimap.ca(labelled_table())
    clouds = [frame[[1, 2]] for frame in result.coordinates()]

    def bare() -> None:
        figure, ax = pyplot.subplots(figsize=(13.33, 7.5))
        for cloud in clouds:
            ax.scatter(cloud[1], cloud[2])
            for label, x, y in cloud.itertuples():
                ax.text(x, y, label)
        figure.savefig(folder / "bare.png")
        pyplot.close(figure)

    def the_map() -> None:
        figure = result.plot().get_figure(root=True)
        figure.savefig(folder / "map.png")
        pyplot.close(figure)

    base = seconds(bare)
    header("55 labels", "chimap", "Bare scatter", "Cost")
    for name, work, target in (("Map, as PNG", the_map, 5), ("Report", lambda: result.report(folder / "x.html"), 20)):
        taken = seconds(work, budget=4)
        row(name, duration(taken), duration(base), against(taken / base, target, at_most=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
