"""From each earlier project format to the next. A step works on the JSON alone, and never changes once released."""

from collections.abc import Callable

from subsetlab.schemas import Record


def migrate(record: Record, version: int) -> Record:
    for step in _STEPS[version - 1 :]:
        record = step(record)
    return record


def _from_1(record: Record) -> Record:
    """Format 1 kept neither what the checks decided nor the out-of-fold predictions.

    Its targets were classes, and its runs were scored by a forest on a sample of the rows.
    """
    recipes, opened = record.pop("recipes"), record["open_recipe"]
    for recipe in recipes:
        recipe["options"] |= {"task": None if recipe["target"] == "" else "classes", "class_names": []}
    for table in record["tables"]:
        del table["cells"]
    for run in record["runs"]:
        run["dataset"], settings = run.pop("recipe"), run["plan"]["settings"]
        settings |= {"model": "forest", "model_rows": settings.get("judge_rows") or None}
        for result in filter(None, (run["result"], run["found"])):
            result["model"] = None
            result["metric"] = "balanced" if result.pop("balanced") else "accuracy"
            if result["held_out"]:
                _held_out_from_1(result["held_out"])
            if evidence := result["evidence"]:
                evidence["models"] = [
                    {"model": each["judge"], "subset": _scores_from_1(each), "all_features": _all_features_from_1(each)}
                    for each in evidence.pop("judges")
                ]
    datasets = [{"recipe": recipe, "resolution": None} for recipe in recipes]
    return (
        {"autosave_of": None}
        | record
        | {"datasets": datasets, "open_recipe": None if opened is None else recipes[opened]}
    )


def _held_out_from_1(held: Record) -> None:
    rules, classes = held.pop("rules"), sum(map(any, held["confusion"]["counts"]))
    by_field = {
        "subset": _scores_from_1(held),
        "interval": {"accuracy": held.pop("interval"), "balanced": held.pop("balanced_interval")},
        "all_features": _all_features_from_1(held),
        "guess": {"accuracy": held.pop("majority"), "balanced": 1 / classes},
        "rules": _scores_from_1(rules),
    }
    held["scores"] = {key: {field: by_field[field][key] for field in by_field} for key in ("accuracy", "balanced")}
    held["by_rule_count"] = [
        {"most_rules": each["most_rules"], "scores": _scores_from_1(each)} for each in rules["by_count"]
    ]
    held |= {"model": "forest", "verdict_metric": "balanced", "predictions": None}
    held |= {"grade_correlation": None, "without_wild": None}
    for fold in held["folds"]:
        fold["subset"] = fold.pop("accuracy")


def _scores_from_1(record: Record) -> Record:
    return {"accuracy": record.pop("accuracy"), "balanced": record.pop("balanced_accuracy")}


def _all_features_from_1(record: Record) -> Record:
    return {"accuracy": record.pop("all_features"), "balanced": record.pop("all_features_balanced")}


_STEPS: tuple[Callable[[Record], Record], ...] = (_from_1,)
