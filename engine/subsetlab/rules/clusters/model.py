"""The paper's rule model, in which each rule is a fuzzy cluster with a term on every column."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.rules.classes import ClassRules, Decisions, softmax
from subsetlab.rules.clusters.conditions import NumberColumn
from subsetlab.rules.model import Rule, Term
from subsetlab.rules.wording import Phrase
from subsetlab.tasks import CancellationToken


@dataclass(frozen=True, kw_only=True)
class ClusterRules(ClassRules):
    """A rule fires with the product of its terms, a class scores the sum of its rules, and the highest score wins.

    A blank, or a category that training never saw, leaves its term out of the product.
    """

    how_to_read = (
        "A row takes the class whose rules it fits best overall; it need not meet every condition. "
        "A range shows where a condition holds at least by half. "
        "A percentage is about that value's share of the rule's rows. "
        "A rule's figures come from the rows that it was learned on."
    )

    #: Each rule has a `NumberTerm` on these columns, and a `CategoryTerm` on the others.
    numbers: Mapping[str, NumberColumn]

    @property
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        terms = self.rules[0].conditions
        return {term.column: None if term.column in self.numbers else tuple(term.memberships) for term in terms}

    def phrases(self, rule: Rule, most: int | None = None) -> list[Phrase]:
        return [
            term.phrase(self.numbers[term.column])
            if term.column in self.numbers
            else term.phrase([other.conditions[index] for other in self.rules])
            for index, term in enumerate(rule.conditions[:most])
        ]

    def terms(self, column: str) -> list[Term]:
        position, terms = self.columns.index(column), []
        for index, (rule, label) in enumerate(zip(self.rules, self.consequents.tolist(), strict=True)):
            term = rule.conditions[position]
            terms.append(Term(f"{self.name(index)} ({rule.label})", term.membership, (term.centre,), label))
        return terms

    def firing(self, table: Table, rows: Ints) -> Doubles:
        """Each rule's share of all the rules' firing."""
        return softmax(self._log_firing(table, rows))

    def _outputs(self, table: Table, rows: Ints) -> Doubles:
        return softmax(self._scores(self._log_firing(table, rows))).T

    def _predict(self, table: Table, rows: Ints) -> Decisions:
        firing = self._log_firing(table, rows)
        scores = self._scores(firing)
        winners = scores.argmax(axis=0)
        deciders = np.where(self.consequents[:, None] == winners, firing, -np.inf).argmax(axis=0)
        return Decisions(winners, deciders, softmax(scores).max(axis=0))

    def covered(self, table: Table, rows: Ints, index: int) -> Bools:
        return self.predict(table, rows).deciders == index

    def with_evidence(self, table: Table, rows: Ints, actual: Ints, token: CancellationToken) -> Self:
        token.checkpoint()
        predicted, deciders, _ = self.predict(table, rows)
        rules = (rule.with_evidence(deciders == index, predicted == actual) for index, rule in enumerate(self.rules))
        return replace(self, rules=tuple(rules))

    def _log_firing(self, table: Table, rows: Ints) -> Doubles:
        firing = np.zeros((len(self.rules), len(rows)))
        for logs, rule in zip(firing, self.rules, strict=True):
            for term in rule.conditions:
                logs += term.log_factor(table, rows)
        return firing

    def _scores(self, firing: Doubles) -> Doubles:
        scores = np.full((len(self.classes), firing.shape[1]), -np.inf)
        for logs, label in zip(firing, self.consequents, strict=True):
            scores[label] = np.logaddexp(scores[label], logs)
        return scores
