"""What project.json holds, in the newest format. It names no class of the engine, so those can change freely.

A change here needs a new `VERSION`, a step in migrations.py, and a fixture.
"""

from typing import Any, Literal

from subsetlab.arrays import Bools, Bytes, Doubles, Ints, Singles
from subsetlab.schemas import record

VERSION = 2


def _list(item: Any) -> Any:
    return list[item]


def _by_name(item: Any) -> Any:
    return dict[str, item]


# fmt: off
_KIND: Any = Literal["number", "category", "category, exactly as spelled"]
_TASK: Any = Literal["classes", "number"]
_READING = record(
    sheet=str | None, header_row=int | None, separator=str | None, decimal=str | None, encoding=str | None,
    missing=list[str], features_in_rows=bool | None,
)
_ORIGIN = record(
    format=str, options=_READING, asked=_READING, sheets=list[str], doubts=list[str], target=int | None,
    lacks_target=bool, set_aside=dict[int, str],
)
_ORIGINAL = record(text=record(codes=Ints, cells=list[str]), notice=str, undo=_KIND | None)
_TABLE = record(
    name=str, names=list[str], values=Doubles, categories=dict[int, list[str]], notices=list[str], source=str | None,
    origin=_ORIGIN, originals=dict[int, _ORIGINAL], headers=dict[str, str], kinds=_by_name(_KIND),  # type: ignore[valid-type]
)
_RECIPE = record(
    table=int, target=str | None, roles=_by_name(Literal["input", "must keep", "ignore", "group", "order"]),
    options=record(
        bins=int, cuts=list[float], split_repeats=bool, day_first=bool | None, task=_TASK | None, class_names=list[str]
    ),
)
_RESOLUTION = record(
    target=str, rows=Ints, labels=Ints, classes=list[str], cuts=list[float], columns=Ints, set_aside=dict[str, str],
    duplicates=dict[str, str], near_copies=list[str], order=str | None, times=Doubles | None, group=str | None,
    groups=Ints | None, records=Ints | None, findings=list[str],
    task=Literal["classes", "number", "none"], ordered=bool,
)
#: Settings are kept under the names that they had, whether or not this release knows them.
_PLAN = record(method=str, preset=str | None, settings=dict[str, Any], test_table=int | None)

_SWEEP = record(
    title=str, quantity=str, values=list[float], scores=list[float], sizes=list[int], chosen=float | None, measure=str
)
_CLUSTERING = record(title=str, groups=list[list[int]], links=list[tuple[int, int, float]])
CHART = _SWEEP | _CLUSTERING
_HISTORY = record(
    columns=list[str], phases=list[str], scores=Doubles, best_fitness=Doubles, mean_fitness=Doubles, weights=Singles,
    masks=Bools, traces=dict[str, Doubles], charts=_list(CHART),
)
_SCORES = record(subset=float, interval=tuple[float, float], all_features=float, guess=float, rules=float)
#: Indices of classes, or a numeric target's values.
VALUES = Ints | Doubles
_PREDICTIONS = record(
    rows=Ints, actual=VALUES, predicted=VALUES, outputs=Doubles | None, groups=Ints | None, fold_sizes=list[int]
)
_BY_RULE_COUNT = _list(record(most_rules=int | None, scores=dict[str, float]))
_HELD_OUT = record(
    rows_from=Literal["folds", "later rows", "test file"], model=str, scores=_by_name(_SCORES), verdict_metric=str,
    p_value=float, signal=bool, all_features_signal=bool,
    confusion=record(classes=list[str], counts=list[list[int]]) | None,
    roc=record(positive=str, area=float, false_positive_rates=list[float], true_positive_rates=list[float]) | None,
    subsets=list[list[str]], folds=_list(record(rows=int, selected=list[str], subset=float, all_features=float)),
    by_rule_count=_BY_RULE_COUNT, predictions=_PREDICTIONS | None, grade_correlation=float | None,
    without_wild=record(left_out=int, scores=_by_name(_SCORES), by_rule_count=_BY_RULE_COUNT) | None,
)
_EVIDENCE = record(
    ranking=list[str], curve=_list(record(size=int, score=float, low=float, high=float)), losses=dict[str, float],
    loss_margins=dict[str, float], sampled=bool,
    models=_list(record(model=str, subset=dict[str, float], all_features=dict[str, float])),
)
#: `rules` is as in rules.json, and `model` is the text of a model.json. Each has a version of its own.
_RESULT = record(
    selected=list[str], search_score=float, metric=str, penalty=float, evaluations=int, history=_HISTORY,
    rules=dict[str, Any] | None, notices=list[str], held_out=_HELD_OUT | None, evidence=_EVIDENCE | None,
    stand_ins=_by_name(_list(record(column=str, similarity=float))), remarks=dict[str, str], picked=bool,
    model=Bytes | None,
)
_RUN = record(
    dataset=int, plan=_PLAN, state=Literal["finished", "stopped", "failed"], seconds=float, result=_RESULT,
    found=_RESULT | None,
)
#: Tables and data sets are referred to by their index.
PROJECT = record(
    tables=_list(_TABLE), datasets=_list(record(recipe=_RECIPE, resolution=_RESOLUTION | None)),
    open_recipe=_RECIPE | None, plan=_PLAN, runs=_list(_RUN),
    autosave_of=record(path=str, checksum=str | None, runs=list[str]) | None,
)
# fmt: on
