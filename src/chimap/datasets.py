"""Published teaching tables."""

import numpy as np
import pandas as pd

_HAIR = ["Black", "Brown", "Red", "Blond"]
_EYE = ["Brown", "Blue", "Hazel", "Green"]
_MEN = [[32, 11, 10, 3], [53, 50, 25, 15], [10, 10, 7, 7], [3, 30, 5, 8]]
_WOMEN = [[36, 9, 5, 2], [66, 34, 29, 14], [16, 7, 7, 7], [4, 64, 5, 8]]


def hair_eye() -> pd.DataFrame:
    """Load a table of the hair colour by the eye colour of 592 students.

    It is from Snee (1974), The American Statistician 28.
    """
    return pd.DataFrame(np.add(_MEN, _WOMEN), pd.Index(_HAIR, name="Hair"), pd.Index(_EYE, name="Eye"))


def hair_eye_sex() -> pd.DataFrame:
    """Load the same students by hair, eye and sex, as 32 lines with their counts in `Freq`.

    They are from Snee (1974), split by sex as in Friendly (2000), Visualizing Categorical Data.
    """
    levels = {"Sex": ["Male", "Female"], "Eye": _EYE, "Hair": _HAIR}
    cells = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)
    lines = cells.astype({name: pd.CategoricalDtype(values) for name, values in levels.items()})
    return lines[["Hair", "Eye", "Sex"]].assign(Freq=np.transpose([_MEN, _WOMEN], (0, 2, 1)).ravel())


def smoke() -> pd.DataFrame:
    """Load a table of smoking by staff group, in an invented firm of 193 people.

    The groups are senior and junior managers, senior and junior employees, and secretaries. It is from Greenacre
    (1984), Theory and Applications of Correspondence Analysis.
    """
    counts = [[4, 2, 3, 2], [4, 3, 7, 4], [25, 10, 12, 4], [18, 24, 33, 13], [10, 6, 7, 2]]
    staff = pd.Index(["SM", "JM", "SE", "JE", "SC"], name="Staff")
    return pd.DataFrame(counts, staff, pd.Index(["none", "light", "medium", "heavy"], name="Smoking"))
