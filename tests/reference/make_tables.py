"""Write the seeded tables that `make_expected.R` analyses: python tests/reference/make_tables.py"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
random = np.random.default_rng(2027)

gradient, second = random.normal(size=(2, 18))
optimum, slope = random.normal(size=(2, 9))
means = 25 * np.exp(-0.3 * (gradient[:, None] - optimum) ** 2 + 0.3 * np.outer(second, slope))
sites = [f"site{at:02}" for at in range(18)]
pd.DataFrame(1 + random.poisson(means), sites, list("abcdefghi")).to_csv(HERE / "table.csv")

environment = {
    "wet": (gradient + random.normal(0, 0.4, 18)).round(2),
    "depth": (second + random.normal(0, 0.8, 18)).round(2),
    "soil": random.permutation(["clay", "loam", "sand"] * 6),
    "block": ["east", "west"] * 9,
}
pd.DataFrame(environment, sites).to_csv(HERE / "environment.csv")

traits = random.normal(size=(120, 2))
survey = {}
for name, size in zip("ABCDES", (3, 4, 2, 5, 3, 3), strict=True):
    score = traits @ random.normal(size=2) + random.normal(0, 0.7, 120)
    survey[name] = np.array(list("pqrst"))[pd.qcut(score, np.linspace(0, 1, size + 1) ** 0.8, False)]
survey |= {"x": (traits[:, 0] + random.normal(size=120)).round(2), "y": (50 + 9 * traits[:, 1]).round(1)}
survey["w"] = random.integers(1, 5, 120)
pd.DataFrame(survey, [f"p{at:03}" for at in range(120)]).to_csv(HERE / "survey.csv")
