"""A metric or a model that is added to its registry reaches every held-out figure."""

import numpy as np
import pytest

from subsetlab import InputError
from subsetlab.models import MODELS
from subsetlab.targets.classes import Classes
from subsetlab.targets.metrics import METRICS, choose_metric
from subsetlab.targets.metrics.base import RowMean
from tables import finished, planted


class TrueClassProbability(RowMean):
    id = name = meaning = "probability"

    def row_scores(self, predictions):
        return predictions.outputs[np.arange(len(predictions.actual)), predictions.actual]


def test_a_metric_of_probabilities_scores_the_models_the_rules_and_the_guess(monkeypatch):
    monkeypatch.setitem(METRICS, "probability", TrueClassProbability())
    frame = planted()
    result = finished(frame, "auto", evidence=True).answer
    scores = result.held_out.scores["probability"]
    assert scores.guess == pytest.approx((frame["class"].value_counts(normalize=True) ** 2).sum(), abs=0.01)
    assert min(scores.subset, scores.rules) > scores.guess + 0.1
    assert all(each.subset["probability"] > scores.guess for each in result.evidence.models)


def test_the_size_curve_is_that_of_the_headline_model():
    frame = planted(noise=0).assign(**{"class": lambda frame: (frame["height"] > 170) ^ (frame["weight"] > 70)})
    for model, score in (("linear", 0.5), ("boosting", 0.95)):
        result = finished(frame, "fisher", evidence=True, size=4, model=model, folds=2).answer
        assert {each.model for each in result.evidence.models} == set(MODELS) - {"blend"}
        assert [result.evidence.curve[-1].score, result.scores.subset] == pytest.approx([score, score], abs=0.08)


def test_a_metric_for_another_kind_of_target_is_refused(monkeypatch):
    monkeypatch.setattr(TrueClassProbability, "targets", ("numbers",))
    monkeypatch.setitem(METRICS, "probability", TrueClassProbability())
    with pytest.raises(InputError, match="does not score classes"):
        choose_metric("probability", Classes(np.array([0, 1]), ("no", "yes")))
