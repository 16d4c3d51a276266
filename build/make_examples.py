"""Rebuilds the bundled examples.

apt-get download r-cran-mlbench && dpkg -x r-cran-mlbench_*.deb mlbench
uv run --with rdata build/make_examples.py mlbench/usr/lib/R/site-library/mlbench/data
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from sklearn import datasets

from subsetlab_resources import EXAMPLES

_VOTES = (
    "handicapped_infants", "water_project", "budget_resolution", "physician_fee_freeze", "el_salvador_aid",
    "religious_groups_in_schools", "anti_satellite_test_ban", "aid_to_contras", "mx_missile", "immigration",
    "synfuels_cutback", "education_spending", "superfund_right_to_sue", "crime", "duty_free_exports",
    "south_africa_exports",
)  # fmt: skip


def loans(rows: int = 1500) -> pd.DataFrame:
    """Repayment depends on debt_to_income, late_payments, employment and credit_score, and on nothing else."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "loan_id": [f"L{number:05}" for number in range(rows)],
            "age": random.integers(21, 70, rows).astype(float),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "employment": random.choice(["salaried", "self-employed", "temporary"], rows, p=[0.55, 0.2, 0.25]),
            "years_at_address": random.gamma(2, 3, rows).round(1),
            "credit_score": random.normal(670, 70, rows).round(),
            "amount": (random.lognormal(9.2, 0.5, rows) / 100).round() * 100,
            "term_months": random.choice([12, 24, 36, 48, 60], rows),
            "purpose": random.choice(["car", "home", "study", "travel", "other"], rows),
            "debt_to_income": (100 * random.beta(3, 6, rows)).round(1),
            "dependants": random.poisson(1.1, rows),
            "late_payments": random.negative_binomial(2, 0.55, rows),
            "channel": random.choice(["branch", "web", "phone"], rows),
            "has_savings": random.choice(["yes", "no"], rows),
            "currency": "EUR",
        }
    )
    risk = (
        0.1 * (frame["debt_to_income"] - 33)
        + 0.8 * (frame["late_payments"] - 1.6)
        - 0.02 * (frame["credit_score"] - 670)
        + 3.0 * (frame["employment"] == "temporary")
    )
    frame["outcome"] = np.where(risk + random.logistic(size=rows) > 1.7, "defaulted", "repaid")
    for column in ("age", "years_at_address", "purpose"):
        frame.loc[random.random(rows) < 0.04, column] = np.nan
    return frame


def homes(rows: int = 1500) -> pd.DataFrame:
    """The price depends on floor_area, district, condition, age_years and km_to_centre, and on nothing else."""
    random = np.random.default_rng(1)
    districts = {"old town": 0.25, "riverside": 0.15, "parkside": 0.0, "hillside": -0.1, "docklands": -0.25}
    conditions = {"needs work": -0.2, "fair": 0.0, "renovated": 0.15}
    frame = pd.DataFrame(
        {
            "listing_id": [f"H{number:05}" for number in range(rows)],
            "district": random.choice(list(districts), rows, p=[0.15, 0.2, 0.3, 0.2, 0.15]),
            "floor_area": random.lognormal(4.55, 0.35, rows).round(),
            "ceiling_height": random.normal(2.6, 0.15, rows).round(2),
            "age_years": random.gamma(2, 18, rows).round(),
            "condition": random.choice(list(conditions), rows, p=[0.2, 0.5, 0.3]),
            "heating": random.choice(["gas", "electric", "heat pump"], rows),
            "km_to_centre": random.gamma(2.5, 2, rows).round(1),
            "faces": random.choice(["north", "south", "east", "west"], rows),
            "has_cellar": random.choice(["yes", "no"], rows),
            "photos": 3 + random.poisson(9, rows),
            "month_listed": random.integers(1, 13, rows),
            "agency": random.choice(["Alder", "Birch", "Cedar", "private"], rows),
        }
    )
    log_price = (
        np.log(320_000)
        + 0.75 * np.log(frame["floor_area"] / 95)
        + frame["district"].map(districts)
        + frame["condition"].map(conditions)
        + 0.4 * np.exp(-frame["age_years"] / 25)
        - 0.035 * frame["km_to_centre"]
    )
    frame["price"] = (np.exp(log_price + random.normal(0, 0.1, rows)) / 500).round() * 500
    for column in ("age_years", "ceiling_height", "heating"):
        frame.loc[random.random(rows) < 0.04, column] = np.nan
    return frame


def from_scikit_learn(name: str, target: str) -> pd.DataFrame:
    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    frame: pd.DataFrame = bunch.data.rename(columns=lambda column: column.replace(" ", "_"))
    return frame.assign(**{target: bunch.target_names[bunch.target]})


def main(mlbench: Path) -> None:
    def from_mlbench(name: str) -> pd.DataFrame:
        frame: pd.DataFrame = rdata.read_rda(mlbench / f"{name}.rda")[name]
        return frame

    sonar, votes = from_mlbench("Sonar"), from_mlbench("HouseVotes84")
    frames = {
        "loans": loans(),
        "homes": homes(),
        "wine": from_scikit_learn("wine", "cultivar").replace({f"class_{n}": f"cultivar {n + 1}" for n in range(3)}),
        "breast-cancer": from_scikit_learn("breast_cancer", "diagnosis"),
        "sonar": sonar.drop(columns="Class")
        .rename(columns=lambda column: column.replace("V", "band_"))
        .assign(object=sonar["Class"].map({"M": "metal", "R": "rock"})),
        "ionosphere": from_mlbench("Ionosphere"),
        "vehicle": from_mlbench("Vehicle"),
        "votes": votes.drop(columns="Class").set_axis(_VOTES, axis=1).assign(party=votes["Class"]),
        "zoo": from_mlbench("Zoo").rename_axis("animal").reset_index().map(lambda cell: str(cell).lower()),
    }
    for example in EXAMPLES:
        frames[example.id].to_csv(example.path, index=False, float_format="%.10g", lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
