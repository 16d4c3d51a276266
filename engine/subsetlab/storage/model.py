"""model.json: the headline model as numbers and names. docs/models.md describes the format.

A change that an old reader would misread needs a new version. Kernels trust their arrays, so every index is checked.
"""

import json
import math
from functools import lru_cache
from typing import Any, get_args

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.data.sample import category_offsets
from subsetlab.errors import InputError
from subsetlab.kernels.columns import Z_LIMIT
from subsetlab.kernels.forest import BINS
from subsetlab.kernels.routing import COLUMN, CUT, LEFT, SHIFT
from subsetlab.models.blend.additive import Additive
from subsetlab.models.blend.basis import Effect
from subsetlab.models.blend.encoding import Feature
from subsetlab.models.blend.fitted import KINDS, FittedBlend, Member, Transform
from subsetlab.models.blend.tree_sum import LEAF_DECIMALS, TreeSum
from subsetlab.models.predictor import Input, Predictor
from subsetlab.schemas import Record, record, structure

VERSION, _KIND = 1, "model"
_SPLIT_FIELDS = {"shift": SHIFT, "cut": CUT, "left": LEFT}

# fmt: off
_NUMBERS, _INDICES = list[float], list[int]
_ROWS = list[list[float]]
_COLUMN = record(name=str, mean=float, deviation=float, low=float, high=float, categories=list[str] | None)
_FEATURE = record(column=int, lookup=list[float | None], edges=_NUMBERS)
_TREES = record(
    sizes=_INDICES, feature=_INDICES, shift=_INDICES, cut=_INDICES, left=_INDICES, value=_NUMBERS, output=_INDICES
)
_EFFECT = record(column=int, knots=_NUMBERS, values=_ROWS)
_MEMBER = record(
    kind=str, weight=float, transform=str, loadings=_ROWS, base=_NUMBERS, trees=_TREES | None,
    effects=list[_EFFECT] | None,  # type: ignore[valid-type]
)
_SCHEMA = record(
    target=str, classes=list[str], class_weights=_NUMBERS, missing=list[str], limits=_NUMBERS | None,
    intercepts=_NUMBERS, columns=list[_COLUMN], features=list[_FEATURE], members=list[_MEMBER],  # type: ignore[valid-type]
)
# fmt: on


def is_model_record(stored: Any) -> bool:
    return isinstance(stored, dict) and stored.get("kind") == _KIND


def model_record(predictor: Predictor) -> Record:
    """`read_model` gives back a model with the same outputs."""
    blend = predictor.blend
    return {
        "format_version": VERSION,
        "kind": _KIND,
        "name": predictor.name,
        "target": predictor.target,
        "classes": list(predictor.classes),
        "class_weights": list(predictor.class_weights),
        "missing": list(predictor.missing),
        "limits": blend.limits and list(blend.limits),
        "intercepts": blend.intercepts.tolist(),
        "columns": [
            each._asdict() | {"categories": None if each.categories is None else list(each.categories)}
            for each in predictor.columns
        ],
        "features": [
            {
                "column": each.column,
                "lookup": [None if value != value else value for value in each.lookup.tolist()],
                "edges": each.edges.tolist(),
            }
            for each in blend.features
        ],
        "members": list(map(_member_record, blend.members)),
    }


@lru_cache(maxsize=32)
def model_bytes(predictor: Predictor) -> bytes:
    """Remembered, since every autosave asks for the model of every run."""
    return json.dumps(model_record(predictor), allow_nan=False, separators=(",", ":")).encode()


def _member_record(member: Member) -> Record:
    model, trees, effects = member.model, None, None
    if isinstance(model, TreeSum):
        split = model.nodes[:, COLUMN] >= 0
        trees = {
            "sizes": np.diff(model.starts).tolist(),
            "feature": model.nodes[:, COLUMN].tolist(),
            **{key: model.nodes[split, field].tolist() for key, field in _SPLIT_FIELDS.items()},
            "value": model.values[~split].astype(float).round(LEAF_DECIMALS).tolist(),
            "output": model.outputs[~split].tolist() if len(model.base) > 1 else [],
        }
    else:
        effects = [
            {"column": each.column, "knots": each.knots.tolist(), "values": each.values.tolist()}
            for each in model.effects
        ]
    fields = {"kind": member.kind, "weight": member.weight, "transform": member.transform}
    return fields | {
        "loadings": member.loadings.tolist(),
        "base": model.base.tolist(),
        "trees": trees,
        "effects": effects,
    }


def read_model(stored: Any, name: str = "The model record") -> Predictor:
    if not is_model_record(stored):
        raise InputError(f"{name} is not a SubsetLab model. Use the model.json of an export.")
    if (version := stored.get("format_version")) != VERSION:
        newer = isinstance(version, int) and version > VERSION
        advice = "from a newer SubsetLab. Update SubsetLab to open it" if newer else "which is unknown"
        raise InputError(f"{name} has format version {version}, {advice}.")
    try:
        return _predictor(structure(stored, _SCHEMA))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name} is damaged: {error}") from error


def _check(sound: Any, key: str) -> None:
    if not np.all(sound):
        raise ValueError(f"'{key}' does not agree with the rest of the file.")


def _numbers(item: Record, key: str, *shape: int) -> Doubles:
    _check(len(shape) < 2 or all(len(row) == shape[1] for row in item[key]), key)
    numbers = np.array(item[key], float)
    _check((numbers.shape == shape or not shape) and (np.abs(numbers) < 1e300).all(), key)
    return numbers


def _rising(item: Record, key: str) -> Doubles:
    numbers = _numbers(item, key)
    _check((np.diff(numbers) >= 0).all() and (np.abs(numbers) < 1e30).all(), key)
    return numbers


def _predictor(stored: Record) -> Predictor:
    classes, limits = tuple(stored["classes"]), stored["limits"]
    columns = tuple(
        Input(**each | {"categories": None if each["categories"] is None else tuple(each["categories"])})
        for each in stored["columns"]
    )
    _check(0 < len({each.name for each in columns}) == len(columns), "columns")
    _check([math.isfinite(each.mean + each.deviation) and each.deviation > 0 for each in columns], "columns")
    _check([-Z_LIMIT <= each.low <= each.high <= Z_LIMIT for each in columns], "columns")
    _check(len(set(classes)) == len(classes) and bool(classes) == (limits is None), "classes")
    _check(_numbers(stored, "class_weights", len(classes)) > 0, "class_weights")
    _check(limits is None or np.diff(_numbers(stored, "limits", 2)) >= 0, "limits")
    intercepts = _numbers(stored, "intercepts", len(classes) or 1)
    features = tuple(_feature(each, columns) for each in stored["features"])
    members = tuple(_member(each, columns, len(features), len(intercepts)) for each in stored["members"])
    blend = FittedBlend(features, members, intercepts, limits and tuple(limits))
    return Predictor(
        stored["target"], classes, columns, blend, tuple(stored["class_weights"]), tuple(stored["missing"])
    )


def _slots(item: Record, columns: tuple[Input, ...]) -> int:
    """How many categories the item's column has, a blank included; 0 for a number."""
    _check(0 <= item["column"] < len(columns), "column")
    categories = columns[item["column"]].categories
    return 0 if categories is None else len(categories) + 1


def _feature(item: Record, columns: tuple[Input, ...]) -> Feature:
    lookup = np.array(item["lookup"], float)
    _check(len(lookup) == _slots(item, columns) and not (np.abs(lookup) > 1e30).any(), "lookup")
    _check(len(item["edges"]) <= BINS - 2, "edges")
    return Feature(item["column"], lookup.astype(np.float32), _rising(item, "edges").astype(np.float32))


def _member(item: Record, columns: tuple[Input, ...], features: int, width: int) -> Member:
    _check(item["kind"] in KINDS and (item["trees"] is None) != (item["effects"] is None), "kind")
    _check(item["transform"] in get_args(Transform), "transform")
    _check(0 < item["weight"] <= 1, "weight")
    base = _numbers(item, "base")

    def effect(each: Record) -> Effect:
        slots, knots = _slots(each, columns), _rising(each, "knots")
        _check(bool(slots) != bool(len(knots)), "knots")
        return Effect(each["column"], knots, _numbers(each, "values", slots or len(knots) + 1, len(base)))

    model = (
        _trees(item["trees"], base, features) if item["trees"] else Additive(base, tuple(map(effect, item["effects"])))
    )
    return Member(item["kind"], model, item["transform"], _numbers(item, "loadings", len(base), width), item["weight"])


def _trees(item: Record, base: Doubles, features: int) -> TreeSum:
    sizes, feature = np.array(item["sizes"], np.int64), np.array(item["feature"], np.int64)
    _check(all(size > 0 for size in item["sizes"]) and sum(item["sizes"]) == len(feature), "sizes")
    _check((feature >= -1) & (feature < features), "feature")
    split, starts = feature >= 0, category_offsets(sizes)
    nodes = np.zeros((len(feature), LEFT + 1), np.int64)
    nodes[:, COLUMN] = feature
    for key, field in _SPLIT_FIELDS.items():
        _check(len(item[key]) == split.sum(), key)
        nodes[split, field] = item[key]
    _check((nodes[:, [SHIFT, CUT]] >= 0) & (nodes[:, [SHIFT, CUT]] < BINS), "cut")
    # Children come after their parent and within its tree, so every path ends.
    index, left = np.arange(len(feature)) - np.repeat(starts[:-1], sizes), nodes[:, LEFT]
    _check(((index < left) & (left < np.repeat(sizes, sizes) - 1))[split], "left")
    values, outputs = np.zeros(len(feature), np.float32), np.zeros(len(feature), np.int64)
    _check(np.abs(leaves := _numbers(item, "value", int((~split).sum()))) < 1e30, "value")
    _check(len(item["output"]) == len(leaves) * (len(base) > 1), "output")
    values[~split], outputs[~split] = leaves, item["output"] or 0
    _check((outputs >= 0) & (outputs < len(base)), "output")
    return TreeSum(base, nodes.astype(np.int32), values, outputs.astype(np.int32), starts)
