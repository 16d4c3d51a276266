"""The rank tests of one measure of an experiment."""

from functools import cached_property

from subsetlab.arrays import Doubles
from subsetlab.evaluation.rank_tests import RankTests, efficiency
from subsetlab.experiments.curves import at_first_peak
from subsetlab.experiments.design import TRAINING
from subsetlab.experiments.measures import Summary, measures_of
from subsetlab.experiments.results import Results


class Analysis(RankTests):
    """Arrays follow `summary.variants`. The data set is the unit of evidence: repeats on one are not independent."""

    def __init__(self, results: Results, summary: Summary) -> None:
        super().__init__(summary.scores, results.experiment.alpha)
        self.results, self.summary = results, summary
        self.titles = [results.variants[index].title for index in summary.variants]

    @cached_property
    def peak(self) -> Summary | None:
        """Only under the training protocol is the score a point on the search's own curve."""
        on_curve = self.results.experiment.protocol == TRAINING and self.summary.measure.is_plain
        return at_first_peak(self.results, self.summary) if on_curve and self.ranked else None

    @cached_property
    def efficiency(self) -> Doubles:
        return efficiency((self.peak or self.summary).scores)


def analyses(results: Results) -> list[Analysis]:
    """One for each measure. The headline score comes first."""
    return [Analysis(results, Summary.of(results, measure)) for measure in measures_of(results)]
