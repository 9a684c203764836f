"""The tests and descriptions that a command asks for besides the analysis."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from chimap.layout import Section
from chimap.summary.sheets import plain
from chimap.summary.twoway import constraint_test_sections
from chimap.wording import p_text

OPTIONS = "permutations test_dimensions bootstrap influence describe associations cluster n_clusters tests blocks seed"


@dataclass
class Findings:
    """Each finding in the forms that the summary, JSON and the workbook take."""

    sections: list[Section] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    regions: Any = None
    clusters: Any = None

    def add_frame(self, name: str, frame: pd.DataFrame, sections: list[Section]) -> None:
        self.sections += sections
        self.values[name], self.tables[name] = plain(frame), frame

    def add(self, name: str, finding: Any, *frames: str) -> Any:
        self.sections += finding.sections()
        self.values[name] = finding.to_dict()
        for part in frames:
            if (frame := getattr(finding, part, None)) is not None and len(frame):
                self.tables[f"{name}_{part}"] = pd.DataFrame(frame)
        return finding


def find(result: Any, asked: dict[str, Any], dims: tuple[int, ...] | None, individuals: bool) -> Findings:
    """Run what the options ask for."""
    found, seed = Findings(), asked.get("seed", 0)
    if not asked.keys() - {"seed"}:
        return found
    from chimap.summary import inference as printed

    if result._solution.method == "cca":
        for by in asked.get("tests", ["model"]):
            frame = result.test(by, asked.get("permutations", 999), seed, blocks=asked.get("blocks"))
            found.add_frame(f"test_{by}", frame, constraint_test_sections(frame, by))
        return found
    if "permutations" in asked:
        p_value = found.values["permutation_p_value"] = result.permutation_p_value(asked["permutations"], seed)
        found.sections.append(
            Section("test", "Permutation test", [f"From {asked['permutations']:,} random tables, {p_text(p_value)}."])
        )
    if "test_dimensions" in asked:
        frame = result.test_dimensions(seed=seed)
        found.add_frame("test_dimensions", frame, printed.dimension_test_sections(frame))
    if "bootstrap" in asked:
        regions = result.bootstrap(asked["bootstrap"], seed, n_components=max(5, *dims) if dims else None)
        found.regions = found.add("bootstrap", regions, "eigenvalues", "rows", "columns")
    if "influence" in asked:
        frame = result.influence(dims)
        found.add_frame("influence", frame, printed.influence_sections(frame, individuals=individuals))
    for dim in asked.get("describe", ()):
        found.add(f"describe_{dim}", result.describe(dim), "variables", "categories", "numeric", "rows", "columns")
    if "associations" in asked:
        frame = result.associations(dims)
        found.add_frame("associations", frame, printed.association_sections(frame))
    if "cluster" in asked or "n_clusters" in asked:
        clusters = result.cluster(asked.get("n_clusters"), of=asked.get("cluster", "rows"))
        found.clusters = found.add("cluster", clusters, "labels", "centroids", "v_test", "profiles")
    return found
