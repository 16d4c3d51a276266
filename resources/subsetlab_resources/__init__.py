"""The icon, the style sheet and the example tables."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
ICON = FOLDER / "icon.svg"
THEMES = FOLDER / "themes"
#: A build carries the manual here; a checkout has it beside the sources.
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parents[1] / "docs"


@dataclass(frozen=True)
class Example:
    id: str
    title: str
    question: str
    target: str
    credit: str
    task: str = "classes"

    @property
    def path(self) -> Path:
        return FOLDER / "examples" / f"{self.id}.csv"


_UCI = "UCI Machine Learning Repository, CC BY 4.0"

EXAMPLES = (
    Example("loans", "Loans", "Which borrowers default?", "outcome", "Generated for SubsetLab; no real people"),
    Example("homes", "Homes", "What will a home sell for?", "price", "Generated for SubsetLab", "number"),
    Example("wine", "Wine", "Which grape is in the bottle?", "cultivar", f"M. Forina and others. {_UCI}"),
    Example(
        "breast-cancer", "Breast cancer", "Is a tumour malignant?", "diagnosis",
        f"W. Wolberg, W. N. Street and O. Mangasarian. {_UCI}",
    ),
    Example("votes", "Votes", "Which votes show party?", "party", f"Congressional Quarterly, via J. Schlimmer. {_UCI}"),
    Example("sonar", "Sonar", "Is it rock or metal?", "object", f"R. P. Gorman and T. Sejnowski. {_UCI}"),
    Example("ionosphere", "Ionosphere", "Is a radar echo usable?", "Class", f"V. Sigillito and others. {_UCI}"),
    Example("vehicle", "Vehicles", "Car, van or bus?", "Class", f"J. P. Siebert, Turing Institute. {_UCI}"),
    Example("zoo", "Zoo", "What kind of animal is it?", "type", f"R. Forsyth. {_UCI}"),
)  # fmt: skip
