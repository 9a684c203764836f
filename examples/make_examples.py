"""Write the example files. Apart from hair_eye.csv (Snee 1974), the data are invented.

python examples/make_examples.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

from chimap.app.examples import examples

HERE = Path(__file__).parent

for name, table in examples().items():
    table.to_csv(HERE / name)

holidays = examples()["holidays.csv"]
with pd.ExcelWriter(HERE / "holidays.xlsx", engine="xlsxwriter") as book:
    margins = holidays.assign(Total=holidays.sum(axis=1))
    margins.loc["Total"] = margins.sum()
    margins.to_excel(book, sheet_name="Image", startrow=3, startcol=1)
    book.sheets["Image"].write("B1", "Q7. Which of these would you say of each destination?")
    book.sheets["Image"].write("B19", "Invented data.")

# Each type of find is in fashion for a while. The graves are numbered in the order in which they were dug up.
random, types = np.random.default_rng(4), ["brooch", "beads", "ring", "pin", "buckle", "pot"]
dates, peaks = random.permutation(np.linspace(0, 1, 40)), random.permutation(np.linspace(0, 1, 24))
finds = random.random((40, 24)) < 0.9 * np.exp(-(np.subtract.outer(dates, peaks) ** 2) / 0.02)
graves = pd.Index([f"grave {at}" for at in range(1, 41)], name="grave \\ type")
pd.DataFrame(finds * 1, graves, [f"{name} {letter}" for name in types for letter in "ABCD"]).to_csv(HERE / "graves.csv")
