"""What a result must say about how it was reached: screening, samples and budgets."""

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.importance import fisher_name
from subsetlab.parameters import Settings
from subsetlab.phrases import quoted_list
from subsetlab.roles import Role
from subsetlab.runs.search import Search


def search_notices(dataset: Dataset, settings: Settings, search: Search) -> list[str]:
    notices = list(search.report.notices)
    rows, columns = len(dataset.sample.rows), len(dataset.features)
    if len(search.candidates) < columns:
        ranker = {"forest": "forest importance", "fisher": fisher_name(search.sample)}[settings["ranker"]]
        ranker = ranker if dataset.target else "variance"
        notices.append(f"Screening by {ranker} left {len(search.candidates):,} of {columns:,} columns to search.")
    notices.extend(
        f"The {part} needs classes, so it steered by {search.sample.class_count} quantile bands of "
        f"'{dataset.target}'. The held-out score is on the number itself."
        for part in search.steered_by_bands
    )
    if coded := [dataset.table.names[index] for index in search.sample.coded]:
        holds, its = ("holds", "its") if len(coded) == 1 else ("hold", "their")
        notices.append(
            f"{quoted_list(coded)} {holds} numbers that act as codes, so each value is treated as a category. "
            f"To prevent that, set {its} type to number."
        )
    if search.rows_searched < rows:
        notices.append(f"The search used a stratified sample of {search.rows_searched:,} of the {rows:,} rows.")
    if search.rows_scored < search.rows_searched:
        notices.append(f"Subsets were scored on a stratified sample of {search.rows_scored:,} rows.")
    if dataset.order is not None and dataset.group and Role.GROUP not in dataset.roles.values():
        notices.append(f"Where most values of '{dataset.group}' recur, later rows may share them with earlier ones.")
    if search.cut_short:
        notices.append("The search was shortened to fit its budget.")
    if settings["max_seconds"]:
        notices.append("With a limit on time, the same seed may give another result.")
    if dataset.target and 0 < settings["judge_rows"] < rows:
        notices.append(f"The rules learned from a stratified sample of {settings['judge_rows']:,} rows.")
    if dataset.target and (settings["model_rows"] or rows) < rows:
        notices.append(f"The model learned from a stratified sample of {settings['model_rows']:,} rows.")
    if search.sample.target.balanced and settings["metric"] == "auto":
        notices.append("The classes are uneven, so the search and the model count every class equally.")
    return notices
