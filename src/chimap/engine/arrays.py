"""Names for the arrays that the whole package passes around."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy import sparse

Vector: TypeAlias = NDArray[Any]
Matrix: TypeAlias = NDArray[Any]
Compressed: TypeAlias = "sparse.csr_array | sparse.csc_array"
DenseOrSparse: TypeAlias = "Matrix | Compressed"
ArrowColumn: TypeAlias = "pa.Array[Any] | pa.ChunkedArray[Any]"

EPSILON = float(np.finfo(float).eps)


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Matrix:
    """The quotient, with 0 wherever the denominator is 0."""
    result = np.zeros(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)))
    np.divide(numerator, denominator, out=result, where=np.not_equal(denominator, 0))
    return result


def largest(values: Vector, count: int) -> Vector:
    """The positions of the `count` largest values, largest first, in time linear in their number."""
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    chosen = np.sort(np.argpartition(-values, count)[:count])
    return chosen[np.argsort(-values[chosen], kind="stable")]
