"""Two-way tables: labels, checks, totals, and the part that is active."""

from chimap.tables.active import Active, active_part, new_lines, without_totals
from chimap.tables.cells import as_cells, bad_cell
from chimap.tables.table import Table, checked
from chimap.tables.totals import TOTALS, Totals
