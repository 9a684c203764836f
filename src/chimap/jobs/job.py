"""One analysis, from its source to its outputs."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from chimap.chunks import OnCluster
from chimap.files.output import check_suffix, check_writable
from chimap.files.sources import paths_of
from chimap.frames import Data, FilePath
from chimap.labels import Labels
from chimap.results import FindingOptions
from chimap.scene.view import PlotOptions
from chimap.tables.crosstab import Crossing, cross
from chimap.tables.ticks import TickOptions

CROSSTAB = ("row", "column", "counts", "weights", "missing", *TickOptions.__optional_keys__)
"""The options that make a table from records."""


class View(PlotOptions, total=False):
    """The options of `Result.plot`, and these."""

    plot: str
    """Which picture to write: "map", "dendrogram", or the name that follows `plot_` in a member of the result."""
    flip: Sequence[int]
    max_points: int
    """For the summary."""


@dataclass(frozen=True)
class Job:
    """An analysis and its outputs, for `run`. Whatever is left out takes the library's default.

    Attributes:
        source: The data, in any form that the method takes.
        method: The name of an analysis, such as "ca", or None if `source` is a saved model.
        options: A dict of the method's other arguments. `row` and `column` make a table from records.
        findings: A dict of the tests and descriptions to run, as `Result.findings` takes them.
        view: A dict of the options of `Result.plot`, for the map, the report and the summary. It may also hold the
            dimensions to `flip`, the summary's `max_points`, and the `plot` to write in place of the map, such as
            "scree" for `plot_scree`.
        outputs: The files to write, each in the format of its extension.
        individuals: Whether those files hold single rows, as in `Result`.
        within: A class of the individuals of an MCA to analyse in its place, as in `MCAResult.within`.
    """

    source: Data | OnCluster
    method: str | None = "ca"
    options: Mapping[str, object] = field(default_factory=dict)
    findings: FindingOptions = field(default_factory=FindingOptions)
    view: View = field(default_factory=View)
    outputs: Sequence[FilePath] = ()
    individuals: bool | None = None
    within: Mapping[Hashable, Labels] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.outputs, str | os.PathLike):
            object.__setattr__(self, "outputs", [self.outputs])

    def check_outputs(self, suffixes: Collection[str], *other_sources: object) -> None:
        """Refuse a file that cannot be written, before any work is done."""
        inputs = paths_of(self.source.file if isinstance(self.source, OnCluster) else self.source, *other_sources)
        for path in self.outputs:
            check_suffix(path, suffixes)
            check_writable(path, inputs)

    def table(self) -> tuple[Any, dict[str, Any]]:
        """For what takes no records itself: the source, crossed if it holds them, and the options that remain."""
        options: dict[str, Any] = dict(self.options)
        ticks: Any = {name: options.pop(name) for name in TickOptions.__optional_keys__ if name in options}
        given = {name: options.pop(name) for name in (*CROSSTAB, "unit", "strata") if name in options}
        crossing = Crossing(**given, ticks=ticks)
        return cross(self.source, crossing) if crossing.of_records else self.source, options
