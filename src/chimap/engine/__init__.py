"""Arrays only: storage, the weighted SVD, and clouds of points."""

from chimap.engine.arrays import EPSILON, ArrowColumn, Compressed, DenseOrSparse, Matrix, Vector, largest, ratio
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.cloud import (
    CategoryCloud,
    Cloud,
    NumericCloud,
    chosen_dimensions,
    dimension_index,
    dimension_positions,
)
from chimap.engine.held import Dense, Sparse, stored
from chimap.engine.storage import Storage
from chimap.engine.svd import Decomposition, column_axes, decompose, project
from chimap.engine.threads import each, own_threads, spans
from chimap.engine.weighted import Weighted
