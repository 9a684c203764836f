"""Every guess at what a piece of work costs, in seconds on two cores.

The solver's routes are all exact, so a wrong guess costs only time. For a test, the guess sets the number of draws.
Guesses depend on sizes and never on a clock, so results repeat.
"""

CELL = 5e-10
"""One operation of NumPy on one cell."""
QUICK = 0.25
"""What a summary may spend on a test that nobody asked for."""

one_off = False
"""Whether the process ends with this analysis, as a command does."""


# Threads.

WORTH_THREADS = 400_000
"""Below this many cells, handing work to threads costs more than it saves."""
PASSES_OF_A_FIT = 300
"""BLAS is held to one thread for all but tiny fits. On a busy machine, its own threads slow a small SVD 40 times."""
BRIEF_LAPACK, LONG_LAPACK = 2e-4, 0.05
"""A call below the first is not worth limiting BLAS for, and one above the second is worth BLAS's own threads."""


# The compiled loops.

MOST_COMPILED_VECTORS = 12
"""With more, converting the cells once and calling BLAS is quicker."""
LEAST_COMPILED_SIDE = 48
"""Of a dense matrix."""


def repays_compiling(stored: int, *, sparse: bool) -> bool:
    """Whether to use the compiled loops, which take about 0.3 s to load, once in each process."""
    return stored >= (250_000 if sparse else 1_000_000) * (20 if one_off else 1)


# One pass of Lanczos over the data.


def dense_pass(cells: int, cell_bytes: int = 8, *, compiled: bool = False) -> float:
    """Compiled loops on wide cells wait for memory, the more so once those outgrow the cache."""
    return cells * (max(1e-10, (2.5e-11 if cells < 2e6 else 4.5e-11) * cell_bytes) if compiled else 5e-10)


def sparse_pass(entries: int, rows: int, *, compiled: bool = False) -> float:
    return (1e-9 if compiled else 4e-9) * entries + 2e-8 * rows


def streamed_pass(stored: int) -> float:
    return 0.05 + 1e-8 * stored


# The solvers.

MOST_SVD_WORK = 100_000
"""Up to this many cells times the short side, the plain SVD is the quickest as well as the most accurate."""
LARGEST_GRAM = 2_000
"""Lanczos runs on a Gram matrix up to this width."""
MOST_BAND_WORK = 1e10
"""The size times the square of the bandwidth, which is what each factorisation of a banded matrix costs."""


def gram(height: int, width: int) -> float:
    return height * width * (width / 1.6e11 + 1e-9)


def gram_pass(width: int) -> float:
    return 2.5e-10 * width**2


def eigh(width: int) -> float:
    return width**2 * (3e-8 + 7e-11 * width)


def lanczos_passes(count: int) -> float:
    """Where the dimensions that are wanted stand out from the rest. Noise takes three or four times as many."""
    return 10 + 0.7 * count


def lanczos_upkeep(width: int, held: int) -> float:
    """Of each pass: keeping its vectors orthogonal, and checking for convergence."""
    return 6e-5 + 4e-10 * held * width + 2e-9 * held**2


# The Burt table of a survey.


def burt_table(groups: int, people: int, cells: int) -> float:
    """Crossing each pair of groups of questions."""
    return groups**2 / 2 * (1e-5 + 1e-9 * people) + 3e-8 * cells


def without_burt_table(answers: int, questions: int, people: int, categories: int, *, few_people: bool) -> float:
    """The passes over the answers, and the sums of squares that the table would have given."""
    return 0.02 + 2e-7 * answers + (categories * people**2 / 3e10 if few_people else 3e-9 * answers * questions)


def copying(cells: int) -> float:
    return 4e-9 * cells


# One random draw of a test.


def random_table(cases: float, cells: int, short_side: int) -> float:
    return 4e-8 * cases if cases < 4 * cells else 2e-7 * cells + 1e-5 * short_side


def table_refit(numbers: float, width: int, redrawn: int) -> float:
    return numbers * (1e-7 + 1e-9 * width) + 2e-8 * redrawn


def survey_refit(people: int, questions: int, categories: int) -> float:
    return people * (3e-8 + 1e-9 * questions**2) + 1e-7 * categories**2
