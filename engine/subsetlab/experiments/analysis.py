"""The statistics of one measure, and what may be concluded from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.evaluation import rank_tests as statistics
from subsetlab.experiments.curves import at_first_peak
from subsetlab.experiments.design import TRAINING, WARNINGS
from subsetlab.experiments.measures import Summary
from subsetlab.experiments.results import Results
from subsetlab.experiments.variants import uses_up_budget
from subsetlab.phrases import counted

_LONGEST_LIST = 80


@dataclass(frozen=True, eq=False)
class Analysis:
    """Arrays follow `summary.variants`. The data set is the unit of evidence: repeats on one are not independent."""

    results: Results
    summary: Summary

    @cached_property
    def titles(self) -> list[str]:
        return [self.results.variants[index].title for index in self.summary.variants]

    @property
    def alpha(self) -> float:
        return self.results.experiment.alpha

    @property
    def sets(self) -> int:
        return len(self.summary.datasets)

    @property
    def ranked(self) -> bool:
        return len(self.titles) > 1 and self.sets > 0

    @property
    def testable(self) -> bool:
        return self.ranked and self.sets > 1

    @cached_property
    def mean_ranks(self) -> Doubles:
        return statistics.ranks(self.summary.scores).mean(axis=0)

    @cached_property
    def peak(self) -> Summary | None:
        """Only under the training protocol is the accuracy a point on the search's own curve."""
        on_curve = self.results.experiment.protocol == TRAINING and self.summary.measure.key == "accuracy"
        return at_first_peak(self.results, self.summary) if on_curve and self.ranked else None

    @cached_property
    def efficiency(self) -> Doubles:
        return statistics.efficiency((self.peak or self.summary).scores)

    @cached_property
    def friedman(self) -> statistics.Friedman:
        return statistics.friedman(self.summary.scores)

    @property
    def nemenyi_difference(self) -> float:
        return statistics.nemenyi_difference(len(self.titles), self.sets, self.alpha)

    @property
    def bonferroni_dunn_difference(self) -> float:
        return statistics.bonferroni_dunn_difference(len(self.titles), self.sets, self.alpha)

    @cached_property
    def nemenyi(self) -> Doubles:
        return statistics.nemenyi(self.summary.scores)

    @cached_property
    def bonferroni_dunn(self) -> Doubles:
        return statistics.bonferroni_dunn(self.summary.scores)

    @cached_property
    def wilcoxon_holm(self) -> Doubles:
        return statistics.wilcoxon_holm(self.summary.scores)

    def significant(self, p_value: float) -> bool:
        """The rank tests' p-values are approximations, which a handful of data sets does not bear out."""
        return bool(p_value <= self.alpha and self.sets >= statistics.fewest_sets(self.alpha))

    @property
    def conclusion(self) -> str:
        if len(self.results.variants) < 2:
            return "There is only one method, so there is nothing to compare."
        if not self.ranked:
            return "Nothing can be concluded until two methods have finished the same data set."
        best = int(self.mean_ranks.argmin())
        leaders = [
            title for title, rank in zip(self.titles, self.mean_ranks, strict=True) if rank == self.mean_ranks[best]
        ]
        verb = "ranks" if len(leaders) == 1 else "rank"
        lead = f"{_named(leaders, 'tied method')} {verb} best over {counted(self.sets, 'data set')}"
        if self.sets < (fewest := statistics.fewest_sets(self.alpha)):
            return f"Too few data sets to tell: {lead}, but it takes at least {fewest} to rule out chance."
        level = f"at the {100 * self.alpha:g}% level"
        if len(self.titles) == 2:
            gaps = np.subtract(*self.summary.scores.T[[best, 1 - best]])
            signed = statistics.ranks(-np.abs(gaps)[None])[0] @ np.sign(gaps)
            if self.wilcoxon_holm[0, 1] > self.alpha or signed <= 0:
                return f"{lead}, but the difference may be chance (Wilcoxon's test {level})."
            return f"{lead}, and the difference is real (Wilcoxon's test {level})."
        if self.friedman.f_p_value > self.alpha:
            return f"{lead}, but the differences may be chance (Friedman's test {level})."
        beaten = [title for title, p in zip(self.titles, self.nemenyi[best], strict=True) if p <= self.alpha]
        if not beaten:
            return f"The methods differ, and {lead}, but no one pair can be told apart (Nemenyi's test {level})."
        others = [title for title in self.titles if title not in (*beaten, *leaders)]
        rest = f", but cannot be told apart from {_named(others)}" if others else ""
        return f"{lead}, really better than {_named(beaten)}{rest} (Nemenyi's test {level})."


def _named(titles: list[str], noun: str = "other") -> str:
    """Counted, where naming them all would bury the sentence."""
    names = [f"({title})" if ", " in title and not title.endswith(")") else title for title in titles]
    if len(names) == 1:
        return names[0]
    listed = f"{', '.join(names[:-1])} and {names[-1]}"
    return listed if len(listed) <= _LONGEST_LIST else counted(len(names), noun)


def cautions(results: Results) -> list[str]:
    """What a reader of the tables must know about the experiment itself."""
    notes = [WARNINGS[results.experiment.protocol]] if results.experiment.protocol in WARNINGS else []
    if missing := len(results.keys) - results.ended:
        notes.append(f"{missing:,} of the {counted(len(results.keys), 'run')} had not finished.")
    failures = Counter((cell.variant, cell.dataset, reason) for cell, reason in sorted(results.failures.items()))
    for (variant, dataset, reason), count in failures.items():
        where = f"{results.variants[variant].title} failed on {results.datasets[dataset].name}"
        notes.append(f"{where} in {counted(count, 'run')}: {reason}")
    if results.failures or missing:
        notes.append("Means over data sets and the tests use only the data sets that the methods have all finished.")
    for copy, first in results.copies.items():
        names = results.datasets[copy].name, results.datasets[first].name
        notes.append(f"{names[0]} holds the same data as {names[1]}, so the means and tests leave it out.")
    return notes + _budget_cautions(results)


def _budget_cautions(results: Results) -> list[str]:
    endings = {(cell.variant, each.cut_short) for cell, found in results.outcomes.items() for each in found.searches}
    cut, unspent, timed = [], [], False
    for index, variant in enumerate(results.variants):
        has_time_limit = bool(variant.settings.get("max_seconds"))
        timed |= has_time_limit
        if not uses_up_budget(variant.method):
            if (index, True) in endings:
                cut.append(variant.title)
        elif has_time_limit and (index, False) in endings:
            unspent.append(variant.title)
    notes = [f"The budget ended {_named(cut, 'method')} early, perhaps before the best subset."] if cut else []
    if unspent:
        notes.append(f"{_named(unspent, 'method')} ran out of iterations before the time was spent.")
    if timed:
        notes.append("With a budget of time, results depend on the computer and a seed does not repeat them.")
    return notes
