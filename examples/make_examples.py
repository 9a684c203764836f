"""Write the example files. Apart from hair_eye.csv (Snee 1974), the data are invented.

python examples/make_examples.py
"""

from pathlib import Path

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
