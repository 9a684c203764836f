"""Two forms in which official sources publish their tables, as plain grids."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from chimap.files.grid import CellGrid
from chimap.files.layout import Header
from chimap.files.levels import strings, tidy, tidy_all
from chimap.files.numerals import is_numeral, replaced

_KEYS = re.compile(r"(\w+(?:,\w+)+)\\\w+")


def with_keys_apart(grid: CellGrid) -> CellGrid:
    r"""Eurostat puts every key in the first cell, under a name such as unit,geo\time, and flags after figures."""
    if not (match := _KEYS.fullmatch(grid.header.names[0])):
        return grid
    names, parts = match[1].split(","), pc.split_pattern(tidy_all(grid.texts(0)), ",")
    if pc.list_value_length(parts).unique().to_pylist() not in ([len(names)], []):
        return grid
    keys = [pc.list_element(parts, at) for at in range(len(names))]
    bare = (pc.replace_substring_regex(grid.texts(at), r" [a-z]*$", "") for at in range(1, grid.body.num_columns))
    figures = [replaced(own, pc.equal(own, pa.scalar(":"))) for own in bare]
    names += grid.header.names[1:]
    header, shift = replace(grid.header, names=names, above=[""] * len(names)), len(keys) - 1
    body = pa.table([*keys, *figures], names=[str(at) for at in range(len(names))])
    return replace(grid, header=header, body=body, address=lambda line, at: grid.address(line, max(0, at - shift)))


def with_blocks_named(grid: CellGrid) -> CellGrid:
    """France's election results have a block of columns for each candidate, whose name fills some of them.

    Only the first block has a header. Each column of figures is given the name of its block.
    """
    names = grid.header.names
    if names[-1] or len(grid.body) < 3 or (first := names.index("")) < 3 or any(names[first:]):
        return grid
    words = [_only_word(grid, at) for at in range(min(len(names), 2000))]
    for size in range(2, min(first, (len(words) - first) // 2 + 1)):
        start = first - size
        pattern = [bool(word) for word in words[start:first]]
        if (
            any(pattern)
            and not all(pattern)
            and list(map(bool, words[start:])) == pattern * ((len(words) - start) // size)
        ):
            own = names[:start]
            for block in range(start, len(names), size):
                title = " ".join(word for word in words[block : block + size] if len(word) > 1)
                own += [
                    "" if named else f"{title}: {name}" for named, name in zip(pattern, names[start:first], strict=True)
                ]
            columns = (
                pa.nulls(len(cells), pa.string()) if at >= start and not own[at] else cells
                for at, cells in enumerate(grid.body.columns)
            )
            body = pa.table(list(columns), names=grid.body.column_names)
            return replace(grid, header=Header(own, [""] * len(own)), body=body)
    return grid


def _only_word(grid: CellGrid, column: int) -> str:
    """The text that a column has in every row, unless it is a number."""
    cells = strings(grid.texts(column).unique())
    return tidy(cells[0]) if len(cells) == 1 and cells[0] and not is_numeral(cells[0]) else ""
