"""Learning linguistic rules: how many the data bear, and the simpler and fuller sets beside them."""

from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.rules.linguistic.calibration import trust
from subsetlab.rules.linguistic.growth import Growth
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.linguistic.vocabulary import Draft, Translator
from subsetlab.tasks import CancellationToken

#: The sizes that a ladder offers, besides the one that learning settled on.
_RUNGS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 250)
#: However many classes there are, learning stops here unless one of them still has no rule.
_MOST_AUTOMATIC = 120
_PATIENCE = 3
#: Where classes are easy to tell apart, a rule could lower the loss just by making sure rows surer.
_LEAST_DOUBT = 0.6
#: The share of the first doubt that makes a rule worth a reader's time, where there are two classes.
_DOUBT_SHARE = 0.022
_FEWEST_ROWS_TO_WEIGH = 10


def learn_linguistic(
    dataset: Dataset, training: Sample, count: int | None, token: CancellationToken, ladder: bool = True
) -> LinguisticRules:
    """At most `count` rules, or as many as pay for themselves. `dataset` only lends its names."""
    translator = Translator(dataset, training, token)
    counts = np.bincount(training.labels, minlength=training.class_count)
    class_weights = _class_weights(counts) if training.target.balanced else np.ones(len(counts))
    growth = Growth(translator.words, training.labels, class_weights, token)
    drafts, first_loss = {0: growth.draft}, max(growth.draft.loss, 1e-9)
    chosen = _settle(growth, drafts, int(np.count_nonzero(counts))) if count is None else _reach(growth, drafts, count)

    def rule_set(draft: Draft) -> LinguisticRules:
        token.checkpoint()
        rules = translator.rule_set(draft, corrections=np.log(class_weights.min() / class_weights))
        return replace(rules, trust=trust(rules, dataset, training, draft.loss / first_loss))

    rules = rule_set(drafts[chosen])
    if not ladder:
        return rules
    # The same top in every fold, so that each rung has its like there to be scored.
    _reach(growth, drafts, max(size for size in _RUNGS if size <= min(8 * len(counts), _MOST_AUTOMATIC)))
    sizes = sorted({chosen} | drafts.keys() & set(_RUNGS))
    rungs = tuple(rules if size == chosen else rule_set(drafts[size]) for size in sizes)
    return replace(rules, ladder=rungs, learned_count=chosen)


def _class_weights(counts: Ints) -> Doubles:
    """Equal classes, scaled so that the weights add up to the number of unweighted rows that they are worth."""
    weights = 1 / np.maximum(counts, _FEWEST_ROWS_TO_WEIGH)
    return weights * (counts @ weights) / (counts @ weights**2)


def _step(growth: Growth, drafts: dict[int, Draft]) -> bool:
    """Grow, and keep the best draft of each size."""
    if not growth.step():
        return False
    if growth.count not in drafts or growth.draft.loss < drafts[growth.count].loss:
        drafts[growth.count] = growth.draft
    return True


def _reach(growth: Growth, drafts: dict[int, Draft], count: int) -> int:
    while max(drafts) < count and _step(growth, drafts):
        pass
    return max(drafts)


def _settle(growth: Growth, drafts: dict[int, Draft], classes: int) -> int:
    """The size after which further rules no longer lower the loss by their price. Some pay only together."""
    while growth.unheard and _step(growth, drafts):
        pass
    chosen, misses = growth.count, 0
    least_doubt = max(_LEAST_DOUBT, _DOUBT_SHARE * drafts[0].doubt / max(classes - 1, 1) ** 2)
    while misses < _PATIENCE and chosen < _MOST_AUTOMATIC and _step(growth, drafts):
        added, loss = growth.count - chosen, drafts[chosen].loss
        if added > 0:
            luck = 1.3 + 2 * loss / drafts[0].loss  # about what the search finds by chance
            pays = loss - growth.draft.loss > added * luck
            pays &= drafts[chosen].doubt - growth.draft.doubt > added * least_doubt
            chosen, misses = (growth.count, 0) if pays else (chosen, misses + 1)
    return chosen
