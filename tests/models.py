"""One result of each method, with as many options as go together."""

from support import reference

import chimap

TABLE, SITES, SURVEY = map(reference, ("table", "environment", "survey"))
SURVEY = SURVEY.set_axis("secret-" + SURVEY.index)
EXTRA = {"supplementary_rows": SURVEY.index[:2], "weights": "w"}

FITS = {
    "ca": lambda: chimap.ca(TABLE, supplementary_rows="site00", supplementary_columns="i", subset_columns=list("abcd")),
    "nsca": lambda: chimap.nsca(TABLE),
    "lra": lambda: chimap.lra(TABLE, pseudo_count=0.5),
    "cca": lambda: chimap.cca(TABLE, SITES),
    "pca": lambda: chimap.pca(SURVEY[["x", "y", "w"]]),
    "mca": lambda: chimap.mca(
        SURVEY, 4, supplementary_columns="S", numeric="x", bins={"y": 3}, passive={"D": "t"}, **EXTRA
    ),
    "jca": lambda: chimap.jca(SURVEY, columns=list("ABCDE")),
    "famd": lambda: chimap.famd(SURVEY, 4, **EXTRA),
    "dca": lambda: chimap.dca(TABLE, downweight=True, supplementary_rows="site00"),
    "mfa": lambda: chimap.mfa(
        SURVEY,
        4,
        groups={"one": ["A", "B"], "two": ["C", "x"], "three": ["y", "S"]},
        supplementary_groups="three",
        **EXTRA,
    ),
    "within": lambda: FITS["mca"]().within({"S": ["p", "q"]}),
}
PERSONAL = ("pca", "mca", "jca", "famd", "mfa", "within")


def new_rows(method):
    return TABLE if method not in PERSONAL else SURVEY[["x", "y", "w"]] if method == "pca" else SURVEY
