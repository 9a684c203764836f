"""How often chimap finds what is not there, how often it finds what is, and how often its regions hold the truth.

python benchmarks/calibration.py [PART OF A CASE'S NAME]...

Every case is seeded. Those built from real tables need `Rscript` on the PATH, with ca, FactoMineR, vegan and ade4.
The exit status is 1 if a target is missed.
"""

import sys
from concurrent.futures import ProcessPoolExecutor

from calibrations import ecology, grids, maps, regions, verdicts
from harness import chosen, header, row

if __name__ == "__main__":
    missed = False
    with ProcessPoolExecutor() as pool:
        for part in (verdicts, maps, regions, grids, ecology):
            if cases := [at for at, case in enumerate(part.CASES) if chosen(f"{part.TITLE} {case.name}")]:
                header(part.TITLE, *part.COLUMNS)
            for cells in filter(None, pool.map(part.measured, cases)):
                row(*cells)
                missed |= any("MISSED" in cell for cell in cells)
    sys.exit(missed)
