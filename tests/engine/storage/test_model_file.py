"""model.json: what is written comes back, and what is damaged is refused."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from paths import FIXTURES
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.kernels.routing import add_trees
from subsetlab.models.blend import tree_sum
from subsetlab.storage.model import model_bytes, read_model
from subsetlab.storage.predictors import open_predictor
from tables import awkward, fitted_model, outputs_of, planted, priced

FRAMES = {
    "two classes": planted(150, noise=1),
    "three classes": awkward(150),
    "grades": awkward(150).assign(**{"class": lambda frame: frame["class"].str[1].astype(int)}),
    "number": priced(150, noise=1).assign(shop=[f"s{row % 15}" for row in range(150)]),
}
JUNK = [None, -2, -1, 0, 1, 255, 256, 2**31, 10**30, 10**400, 0.5, 1e299, float("nan"), float("inf"), "x", True, [], {}]


def stored(kind):
    return json.loads((FIXTURES / f"model-v1-{kind}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("setting", ["auto", "boosting", "linear", "forest"])
@pytest.mark.parametrize("kind", FRAMES)
def test_a_model_comes_back_the_very_same(kind, setting):
    model = fitted_model(FRAMES[kind], model=setting)
    reopened = read_model(json.loads(model_bytes(model)))
    np.testing.assert_array_equal(outputs_of(reopened, FRAMES[kind]), outputs_of(model, FRAMES[kind]))
    assert model_bytes(reopened) == model_bytes(model)


@pytest.mark.parametrize("kind", ["classes", "number"])
def test_version_1_gives_the_outputs_that_it_gave_when_written(kind):
    model, rows = (
        open_predictor(FIXTURES / f"model-v1-{kind}.json").predictor,
        pd.read_csv(FIXTURES / "model-v1-rows.csv"),
    )
    assert set(model.weights) == {"boosting", "linear", "forest"}
    expected = rows.filter(like="probability_") if model.classes else rows["prediction"]
    np.testing.assert_allclose(outputs_of(model, rows), expected, rtol=1e-6)


def as_documented(record, row):
    """One row's outputs, by the steps that docs/models.md gives."""
    read, bins, sums = [], [], np.array(record["intercepts"])
    for column in record["columns"]:
        cell, known = row[column["name"]], column["categories"]
        if known is None:
            read.append(
                np.float32(np.clip((cell - column["mean"]) / column["deviation"], column["low"], column["high"]))
            )
        else:
            read.append(known.index(cell) if cell in known else len(known))
    for feature in record["features"]:
        value = feature["lookup"][read[feature["column"]]] if feature["lookup"] else read[feature["column"]]
        bins.append(0 if pd.isna(value) else 1 + sum(value >= edge for edge in feature["edges"]))
    for own in record["members"]:
        outputs = np.array(own["base"])
        for effect in own["effects"] or ():
            value, values = read[effect["column"]], np.array(effect["values"])
            if not effect["knots"] or np.isnan(value):
                outputs += values[-1 if effect["knots"] else value]
            else:
                outputs += [np.interp(value, effect["knots"], each) for each in values[:-1].T]
        if trees := own["trees"]:
            splits_before = np.cumsum([0, *(feature >= 0 for feature in trees["feature"])])
            for root in np.cumsum([0, *trees["sizes"][:-1]]):
                node = root
                while (feature := trees["feature"][node]) >= 0:
                    shift, cut, left = (trees[key][splits_before[node]] for key in ("shift", "cut", "left"))
                    node = root + left + ((bins[feature] - shift) % 256 > cut)
                leaf = node - splits_before[node]
                outputs[trees["output"][leaf] if trees["output"] else 0] += trees["value"][leaf]
        shares = outputs.clip(0, 1)
        transformed = {"none": outputs, "exp": np.exp(outputs), "logit": np.log((shares + 0.01) / (1.01 - shares))}
        most = own["weight"] * record["limits"][1] if own["transform"] == "exp" else np.inf
        sums += np.minimum(transformed[own["transform"]] @ own["loadings"], most)
    return softmax(sums) if record["classes"] else sums[0].clip(*record["limits"])


@pytest.mark.parametrize("kind", ["classes", "number"])
def test_the_documented_steps_give_the_models_outputs(kind):
    record, rows = stored(kind), pd.read_csv(FIXTURES / "model-v1-rows.csv")
    expected = [as_documented(record, row) for row in rows.to_dict("records")]
    np.testing.assert_allclose(outputs_of(read_model(record), rows), expected, rtol=1e-5)


def member(record, kind):
    return next(each for each in record["members"] if each["kind"] == kind)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda record: record.update(format_version=2), "newer SubsetLab"),
        (lambda record: record.update(kind="rules"), "not a SubsetLab model"),
        (lambda record: record.pop("members"), "'members' is missing"),
        (lambda record: record["classes"].pop(), "'class_weights'"),
        (lambda record: record["features"].clear(), "'feature'"),
        (lambda record: record["features"][0].update(column=99), "'column'"),
        (lambda record: record["columns"][0].update(deviation=0), "'columns'"),
        (lambda record: member(record, "forest")["trees"]["left"].__setitem__(0, 0), "'left'"),
        (lambda record: member(record, "forest")["trees"]["output"].__setitem__(0, 3), "'output'"),
        (lambda record: member(record, "boosting")["trees"]["value"].pop(), "'value'"),
        (lambda record: member(record, "linear")["effects"][0]["values"].pop(), "'values'"),
        (lambda record: member(record, "linear").update(weight=float("nan")), "'weight'"),
    ],
)
def test_damage_is_named(damage, words):
    record = stored("classes")
    damage(record)
    with pytest.raises(InputError, match=f"^mine.json .*{words}"):
        read_model(record, "mine.json")


def places(item):
    """Every key, and the first and last item of every list, each with its container."""
    for key in item if isinstance(item, dict) else {0, len(item) - 1} if isinstance(item, list) and item else ():
        yield item, key
        yield from places(item[key])


def checked_add_trees(nodes, values, outputs, starts, bins, sums):
    assert len(nodes) == len(values) == len(outputs) == starts[-1] and set(outputs) <= set(range(len(sums)))
    for tree in np.split(nodes, starts[1:-1]):
        splits = np.flatnonzero(tree[:, 0] >= 0)
        assert ((tree[splits, 0] < len(bins)) & (splits < tree[splits, 3]) & (tree[splits, 3] + 1 < len(tree))).all()
    add_trees(nodes, values, outputs, starts, bins, sums)


@pytest.mark.parametrize("kind", ["classes", "number"])
def test_any_changed_value_is_refused_or_safe_to_apply(kind, monkeypatch):
    monkeypatch.setattr(tree_sum, "add_trees", checked_add_trees)
    record, random, refused = stored(kind), np.random.default_rng(0), 0
    for container, key in list(places(record)):
        before = container[key]
        for junk in random.choice(len(JUNK), 4, replace=False):
            container[key] = JUNK[junk]
            try:
                model = read_model(record)
            except InputError:
                refused += 1
                continue
            values = np.tile([0, np.nan], (len(model.columns), 1))
            known = {index: ("x",) for index, each in enumerate(model.inputs.values()) if each is not None}
            assert np.isfinite(model.outputs(Table("new", tuple(model.inputs), values, known, ()), np.arange(2))).all()
            assert json.loads(model_bytes(model))["name"] == model.name
        container[key] = before
    assert refused > 300
