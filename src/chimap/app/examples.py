"""Data to try. Apart from hair and eye colour (Snee 1974), they are invented here."""

from __future__ import annotations

from functools import cache

import numpy as np
import pandas as pd

from chimap.datasets import hair_eye
from chimap.engine import Matrix, Vector

# Each place and each impression has a position on two hidden axes: calm to lively, and rough to refined.
PLACES = {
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
IMPRESSIONS = {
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


@cache
def examples() -> dict[str, pd.DataFrame]:
    """By the names of their files. The first column labels the lines."""
    random = np.random.default_rng(7)
    affinity = np.array(list(PLACES.values())) * [0.42, 0.32] @ np.array(list(IMPRESSIONS.values())).T
    sizes = np.outer(random.uniform(0.6, 1.6, len(PLACES)), random.uniform(0.7, 1.4, len(IMPRESSIONS)))
    counts = random.poisson(45 * sizes * np.exp(affinity))
    holidays = pd.DataFrame(counts, pd.Index(list(PLACES), name="Destination"), list(IMPRESSIONS))
    tables = {"hair_eye": hair_eye(), "holidays": holidays, "survey": _survey(random), **_meadow(random)}
    tables |= {"tracker": _tracker(random), "travellers": _travellers(random, 1.3 * affinity + np.log(sizes))}
    return {f"{name}.csv": table for name, table in tables.items()}


def _survey(random: np.random.Generator, people: int = 800) -> pd.DataFrame:
    age = random.integers(18, 80, people)
    lively, refined = random.normal(size=people) - (age - 48) / 22, random.normal(size=people) + (age - 48) / 50

    def answer(score: Vector, levels: list[str]) -> Vector:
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
    return survey.set_index("id")


def _meadow(random: np.random.Generator) -> dict[str, pd.DataFrame]:
    sites = pd.Index([f"plot {at + 1}" for at in range(30)], name="site")
    moisture, grazed = random.uniform(1, 9, 30).round(1), random.random(30) < 0.5
    species = ["Thyme", "Fescue", "Yarrow", "Clover", "Ryegrass", "Buttercup", "Sorrel", "Meadowsweet", "Sedge", "Rush"]
    means = 14 * np.exp(
        -(((moisture[:, None] - np.linspace(1, 9, 10)) / 3) ** 2) + np.outer(grazed - 0.5, random.normal(0, 0.8, 10))
    )
    counts = pd.DataFrame(random.poisson(means), sites, species)
    environment = {
        "moisture": moisture,
        "pH": random.normal(6, 0.5, 30).round(1),
        "use": np.where(grazed, "pasture", "hay"),
    }
    return {"species": counts, "sites": pd.DataFrame({**environment, "valley": ["upper", "lower"] * 15}, sites)}


def _tracker(random: np.random.Generator) -> pd.DataFrame:
    """Of seven of the places. Some travellers tick many boxes, and everyone ticks more for a place that they like."""
    tracked = [
        "Amber Coast",
        "Bellmoor Spa",
        "Cinder Peaks",
        "Eastgate City",
        "Fernhollow",
        "Harbour Lights",
        "Lantern Bay",
    ]
    asked = [name for name in IMPRESSIONS if name not in ("Easy to reach", "Friendly locals", "Good with children")]
    waves = []
    for year, drift in ((2024, 0), (2025, 0.5), (2026, 1)):
        # Only Lantern Bay changes: it goes upmarket.
        positions = np.array([PLACES[name] for name in tracked]) + np.outer(np.arange(7) == 6, (-0.3, 1.3)) * drift
        odds = positions * [0.55, 0.45] @ np.array([IMPRESSIONS[name] for name in asked]).T - 1.3
        odds = odds + random.normal(0, 0.6, (300, 1, 1)) + random.normal(0, 0.8, (300, 7, 1))
        ticks = random.random(odds.shape) < 1 / (1 + np.exp(-odds))
        cells = {
            f"Image: {name}": [";".join(np.array(tracked)[own]) for own in ticks[:, :, at]]
            for at, name in enumerate(asked)
        }
        waves.append(pd.DataFrame({"year": year, "weight": random.lognormal(0, 0.25, 300).round(2), **cells}))
    return pd.concat(waves).set_index("year")


def _travellers(random: np.random.Generator, odds: Matrix) -> pd.DataFrame:
    """One wave for all the places, with a line for each traveller and place."""
    odds = odds - 1.4 + random.normal(0, 0.6, (250, 1, 1)) + random.normal(0, 0.7, (250, 12, 1))
    lines = pd.MultiIndex.from_product([range(1, 251), list(PLACES)], names=["traveller", "destination"])
    ticks = random.random(odds.shape) < 1 / (1 + np.exp(-odds))
    return pd.DataFrame(ticks.reshape(len(lines), -1).astype(int), lines, list(IMPRESSIONS))
