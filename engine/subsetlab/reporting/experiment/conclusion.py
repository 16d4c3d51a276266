"""What may be concluded from an experiment, and what its reader must be warned of."""

from collections import Counter

from subsetlab.data.target.task import NUMBER
from subsetlab.evaluation.rank_tests import fewest_sets
from subsetlab.experiments.analysis import Analysis
from subsetlab.experiments.design import SELECT_FIRST, TRAINING
from subsetlab.experiments.results import Results
from subsetlab.experiments.variants import uses_up_budget
from subsetlab.phrases import counted

_LONGEST_LIST = 80
#: What must be said wherever a protocol's scores are shown.
WARNINGS = {
    SELECT_FIRST: "These scores are optimistic: the columns were chosen on all rows, the test rows included.",
    TRAINING: "These scores are optimistic: each is the search's own score, on the rows that it searched.",
}


def conclusion(analysis: Analysis) -> str:
    """It names its metric where that scores only some of the data sets."""
    measure, sentence = analysis.summary.measure, _verdict(analysis)
    if measure.metric is None or all(map(measure.covers, analysis.results.datasets)):
        return sentence
    return f"Ranked by {measure.metric.name}. {sentence}"


def _verdict(analysis: Analysis) -> str:
    if len(analysis.results.variants) < 2:
        return "There is only one method, so there is nothing to compare."
    if not analysis.ranked:
        return "Nothing can be concluded until two methods have finished the same data set."
    ranks, best = analysis.mean_ranks, int(analysis.mean_ranks.argmin())
    leaders = [title for title, rank in zip(analysis.titles, ranks, strict=True) if rank == ranks[best]]
    verb = "ranks" if len(leaders) == 1 else "rank"
    lead = f"{_named(leaders, 'tied method')} {verb} best over {counted(analysis.sets, 'data set')}"
    if analysis.sets < (fewest := fewest_sets(analysis.alpha)):
        return f"Too few data sets to tell: {lead}, but it takes at least {fewest} to rule out chance."
    level = f"at the {100 * analysis.alpha:g}% level"
    if len(analysis.titles) == 2:
        if analysis.wilcoxon_holm[0, 1] > analysis.alpha or analysis.signed_rank_sum(best, 1 - best) <= 0:
            return f"{lead}, but the difference may be chance (Wilcoxon's test {level})."
        return f"{lead}, and the difference is real (Wilcoxon's test {level})."
    if analysis.friedman.f_p_value > analysis.alpha:
        return f"{lead}, but the differences may be chance (Friedman's test {level})."
    beaten = [title for title, p in zip(analysis.titles, analysis.nemenyi[best], strict=True) if p <= analysis.alpha]
    if not beaten:
        return f"The methods differ, and {lead}, but no one pair can be told apart (Nemenyi's test {level})."
    others = [title for title in analysis.titles if title not in (*beaten, *leaders)]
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
    if 0 < (numbers := sum(info.task == NUMBER for info in results.datasets)) < len(results.datasets):
        sets = counted(len(results.datasets) - numbers, "data set")
        scored = f"Accuracy scores {sets} with classes, and R² scores {numbers:,} with a number."
        notes.append(f"{scored} Each kind has its own means and tests.")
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
    endings = {
        (cell.variant, each.cut_short) for cell, outcome in results.outcomes.items() for each in outcome.searches
    }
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
