"""Write the example files. Apart from hair_eye.csv (Snee 1974), the data are invented here.

python examples/make_examples.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

import chimap

HERE = Path(__file__).parent
random = np.random.default_rng(7)

chimap.datasets.hair_eye().to_csv(HERE / "hair_eye.csv")

# Each place and each impression has a position on two hidden axes: calm to lively, and rough to refined.
places = {
    "Amber Coast": (0.5, -0.2),
    "Bellmoor Spa": (-0.9, 1.0),
    "Cinder Peaks": (-0.3, -1.3),
    "Dunmere Lakes": (-1.1, -0.4),
    "Eastgate City": (1.2, 0.5),
    "Fernhollow": (-1.3, 0.1),
    "Gull Islands": (0.1, -0.7),
    "Harbour Lights": (1.4, -0.3),
    "Ivory Hills": (-0.2, 1.3),
    "Juniper Valley": (-0.6, 0.4),
    "Kingsbridge Old Town": (0.5, 1.0),
    "Lantern Bay": (0.9, -0.8),
}
impressions = {
    "Peace and quiet": (-1.4, 0.1),
    "Lively nightlife": (1.5, -0.1),
    "Good for hiking": (-0.6, -1.2),
    "Fine food and wine": (0.1, 1.2),
    "Easy on the budget": (0.5, -1.1),
    "Museums and history": (0.6, 0.9),
    "Unspoilt nature": (-1.1, -0.7),
    "Great for shopping": (1.1, 0.5),
    "Romantic": (-0.6, 0.9),
    "Good with children": (-0.1, -0.3),
    "Water sports": (0.7, -0.7),
    "Luxury hotels": (-0.2, 1.5),
    "Easy to reach": (0.7, 0.1),
    "Friendly locals": (-0.5, -0.1),
}
affinity = np.array(list(places.values())) * [0.42, 0.32] @ np.array(list(impressions.values())).T
sizes = np.outer(random.uniform(0.6, 1.6, len(places)), random.uniform(0.7, 1.4, len(impressions)))
holidays = pd.DataFrame(
    random.poisson(45 * sizes * np.exp(affinity)), pd.Index(places, name="Destination"), list(impressions)
)
holidays.to_csv(HERE / "holidays.csv")

people = 800
age = random.integers(18, 80, people)
lively, refined = random.normal(size=people) - (age - 48) / 22, random.normal(size=people) + (age - 48) / 50


def answer(score: np.ndarray, levels: list[str]) -> np.ndarray:
    return np.array(levels)[np.argsort(np.argsort(score + random.normal(0, 0.8, people))) * len(levels) // people]


survey = pd.DataFrame(
    {
        "id": [f"R{at + 1:04}" for at in range(people)],
        "stay": answer(refined, ["tent", "rented flat", "hotel"]),
        "evenings": answer(lively, ["reading", "restaurants", "clubs"]),
        "days": answer(lively - refined, ["museums", "beach", "sport"]),
        "travel": answer(refined + lively / 2, ["car", "train", "plane"]),
        "booking": answer(lively, ["months ahead", "last minute"]),
        "region": random.choice(["north", "south", "east", "west"], people),
        "age": age,
        "weight": random.lognormal(0, 0.35, people).round(3),
    }
)
survey.loc[random.random(people) < 0.02, "travel"] = None
survey.to_csv(HERE / "survey.csv", index=False)

sites = pd.Index([f"plot {at + 1}" for at in range(30)], name="site")
moisture, grazed = random.uniform(1, 9, 30).round(1), random.random(30) < 0.5
species = ["Thyme", "Fescue", "Yarrow", "Clover", "Ryegrass", "Buttercup", "Sorrel", "Meadowsweet", "Sedge", "Rush"]
means = 14 * np.exp(
    -(((moisture[:, None] - np.linspace(1, 9, 10)) / 3) ** 2) + np.outer(grazed - 0.5, random.normal(0, 0.8, 10))
)
pd.DataFrame(random.poisson(means), sites, species).to_csv(HERE / "species.csv")
environment = {
    "moisture": moisture,
    "pH": random.normal(6, 0.5, 30).round(1),
    "use": np.where(grazed, "pasture", "hay"),
}
pd.DataFrame(environment | {"valley": ["upper", "lower"] * 15}, sites).to_csv(HERE / "sites.csv")

with pd.ExcelWriter(HERE / "holidays.xlsx", engine="xlsxwriter") as book:
    margins = holidays.assign(Total=holidays.sum(axis=1))
    margins.loc["Total"] = margins.sum()
    margins.to_excel(book, sheet_name="Image", startrow=3, startcol=1)
    book.sheets["Image"].write("B1", "Q7. Which of these would you say of each destination?")
    book.sheets["Image"].write("B19", "Invented data.")


# A tracker of seven of the places. Some travellers tick many boxes, and everyone ticks more for a place that they like.
tracked = [
    "Amber Coast",
    "Bellmoor Spa",
    "Cinder Peaks",
    "Eastgate City",
    "Fernhollow",
    "Harbour Lights",
    "Lantern Bay",
]
asked = [name for name in impressions if name not in ("Easy to reach", "Friendly locals", "Good with children")]
waves = []
for year, drift in ((2024, 0), (2025, 0.5), (2026, 1)):
    # Only Lantern Bay changes: it goes upmarket.
    positions = np.array([places[name] for name in tracked]) + np.outer(np.arange(7) == 6, (-0.3, 1.3)) * drift
    odds = positions * [0.55, 0.45] @ np.array([impressions[name] for name in asked]).T - 1.3
    odds = odds + random.normal(0, 0.6, (300, 1, 1)) + random.normal(0, 0.8, (300, 7, 1))
    ticks = random.random(odds.shape) < 1 / (1 + np.exp(-odds))
    cells = {
        f"Image: {name}": [";".join(np.array(tracked)[own]) for own in ticks[:, :, at]] for at, name in enumerate(asked)
    }
    waves.append(pd.DataFrame({"year": year, "weight": random.lognormal(0, 0.25, 300).round(2), **cells}))
pd.concat(waves).to_csv(HERE / "tracker.csv", index=False)

# One wave for all the places, with a line for each traveller and place.
odds = 1.3 * affinity + np.log(sizes) - 1.4 + random.normal(0, 0.6, (250, 1, 1)) + random.normal(0, 0.7, (250, 12, 1))
lines = pd.MultiIndex.from_product([range(1, 251), places], names=["traveller", "destination"])
ticks = random.random(odds.shape) < 1 / (1 + np.exp(-odds))
pd.DataFrame(ticks.reshape(len(lines), -1).astype(int), lines, list(impressions)).to_csv(HERE / "travellers.csv")
