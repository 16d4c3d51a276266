"""The rules as one SQL query. The user's text enters it only as quoted names, quoted values and one-line comments."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from subsetlab.data.table import UNTICKED, Table
from subsetlab.reporting.predictions import free_names
from subsetlab.rules.classes import ClassRules
from subsetlab.rules.clusters.conditions import CategoryTerm, NumberTerm
from subsetlab.rules.clusters.model import ClusterRules
from subsetlab.rules.linguistic.base import TIE
from subsetlab.rules.linguistic.conditions import Condition, InTerms, OneOf
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.linguistic.variables import Cut
from subsetlab.rules.model import RuleSet
from subsetlab.rules.sugeno.model import NumberRules

_MAX_IN_A_ROW = 50
_MAX_CONDITIONS_QUOTED = 6

#: The new columns of one step of the query: name, expression, and a comment or "".
Select = list[tuple[str, str, str]]


def rules_sql(rules: RuleSet, table: Table) -> str:
    """For a table that is named like the file, and has the rules' columns under the same names."""
    prefix = "sl_"
    while any(name.casefold().startswith(prefix) for name in table.names):
        prefix += "_"
    query = _QUERIES[type(rules)](rules, prefix)
    steps = [step for step in (query.inputs(table), *query.scores(), *query.decision(table)) if step]

    name = table.name.partition(".")[0] or "data"
    sources = [f"{_name(name)} AS source", *(f"{prefix}step_{number}" for number in range(1, len(steps)))]
    selects = [_select(step, source) for step, source in zip(steps, sources, strict=True)]
    # Unless each step is materialised, SQLite copies its expressions into every later use, which multiplies up.
    named = [f"{source} AS MATERIALIZED (\n{select}\n)" for source, select in zip(sources[1:], selects, strict=False)]
    notes = (
        f"Fuzzy rules for {rules.target}, exported from SubsetLab. Put your table's name in the first FROM.",
        f"The result has its columns, the working columns ({prefix}...), and {query.adds}.",
    )
    return "\n".join([*map(_comment, notes), "WITH " + ",\n".join(named), f"{selects[-1]};\n"])


class _Query(ABC):
    #: What the last step adds.
    adds: str

    def __init__(self, rules: RuleSet, prefix: str) -> None:
        self._rules, self._prefix = rules, prefix
        self._values = {name: f"{prefix}input_{number}" for number, name in enumerate(rules.columns, 1)}
        self._fired = [f"{prefix}rule_{number}" for number in range(1, len(rules.rules) + 1)]

    @abstractmethod
    def scores(self) -> list[Select]:
        """From the inputs to each class's points, or to the sum of the effects."""

    @abstractmethod
    def decision(self, table: Table) -> list[Select]: ...

    def inputs(self, table: Table) -> Select:
        """Numbers and known categories; NULL for anything else."""
        step = []
        for name, categories in self._rules.inputs.items():
            # Without its table, SQLite takes a missing column's name for a text.
            cell = f"source.{_name(table.headers.get(name, name))}"
            text = f"TRIM(CAST({cell} AS VARCHAR))"
            if categories is None:
                number = f"CAST({cell} AS DOUBLE PRECISION)"  # SQLite makes 0 of an empty text, or of a word
                value = f"CASE WHEN {number} <> 0 OR {text} LIKE '%0%' THEN {number} END"
                for marker in self._rules.missing_numbers:
                    value = f"NULLIF({value}, {marker!r})"
            elif categories and sorted(each.lower() for each in categories) == ["false", "true"]:
                no, yes = sorted(categories, key=str.lower)  # a database keeps these as a type of its own
                spellings = f"WHEN LOWER({text}) IN ('0', 'false') THEN {_text(no)}"
                value = f"CASE {spellings} WHEN LOWER({text}) IN ('1', 'true') THEN {_text(yes)} END"
            else:
                text = f"COALESCE({text}, '')" if UNTICKED in categories else text
                if all(each.removeprefix("-").isdecimal() for each in categories):  # codes may be stored as REAL
                    text = f"CASE WHEN {text} LIKE '%.0' THEN SUBSTR({text}, 1, LENGTH({text}) - 2) ELSE {text} END"
                    text = _with_zeros_as_in(text, categories)
                value = f"CASE WHEN {_is_in(text, categories)} THEN {text} END" if categories else "NULL"
            step.append((self._values[name], value, ""))
        return step

    def _firing(self) -> Select:
        """Of linguistic rules."""
        return [
            (name, "\n      * ".join(map(self._degree, rule.conditions)), self._rules.text(rule))
            for name, rule in zip(self._fired, self._rules.rules, strict=True)
        ]

    def _degree(self, condition: Condition) -> str:
        value = self._values[condition.column]
        match condition:
            case OneOf(_, categories, if_blank):
                known = f"WHEN {_is_in(value, categories)} THEN 1 ELSE 0"
            case InTerms(variable, first, last, if_blank):
                known = _membership(value, *variable.bounds(first, last))
            case _:
                if_blank, known = 1, "ELSE 0"
        return f"CASE WHEN {value} IS NULL THEN {if_blank!r} {known} END"


class _ClassQuery(_Query):
    adds = "the prediction, confidence and rule"
    _rules: ClassRules
    #: Scores this close are a tie.
    _tie = 0.0

    def __init__(self, rules: ClassRules, prefix: str) -> None:
        super().__init__(rules, prefix)
        self._own = {
            label: [index for index, rule in enumerate(rules.rules) if rule.label == label] for label in rules.classes
        }
        self._points = {
            label: f"{prefix}points_{number}"
            for number, label in enumerate(rules.classes, 1)
            if self._own[label] or label in rules.starting_points()
        }

    @abstractmethod
    def _decider(self, label: str) -> str:
        """The number of the deciding rule, where this class wins."""

    def _logit(self, label: str) -> str:
        return self._points[label]

    def decision(self, table: Table) -> list[Select]:
        def by_winner(expression: Callable[[str], str]) -> str:
            cases = (f"\n      WHEN {_text(label)} THEN {expression(label)}" for label in self._points)
            return f"CASE {winner}{''.join(cases)} END"

        winner, won = f"{self._prefix}winner", f"{self._prefix}winner_points"
        prediction, confidence, rule = map(_name, free_names(("prediction", "confidence", "rule"), table.names))
        contest = {_text(label): points for label, points in self._points.items()}
        return [
            [(winner, _first_largest(contest, self._tie), "")],
            [(won, by_winner(self._logit), "")],
            [
                (prediction, winner, ""),
                (confidence, f"1 / ({_sum([f'EXP({self._logit(label)} - {won})' for label in self._points])})", ""),
                (rule, by_winner(self._decider), ""),
            ],
        ]


class _LinguisticQuery(_ClassQuery):
    _rules: LinguisticRules
    _tie = TIE

    def scores(self) -> list[Select]:
        points = [
            (self._points[label], _sum([repr(intercept), *map(self._given, self._own[label])]), label)
            for label, intercept in self._rules.starting_points().items()
        ]
        return [self._firing(), points]

    def _given(self, index: int) -> str:
        return f"{self._rules.rules[index].strength!r} * {self._fired[index]}"

    def _logit(self, label: str) -> str:
        correction = self._rules.corrections[self._rules.classes.index(label)]
        scaled = f"{self._rules.inverse_temperature!r} * {self._points[label]}"
        return f"{scaled} + ({correction!r})" if correction else scaled

    def _decider(self, label: str) -> str:
        least = 0.5 - TIE if label == self._rules.otherwise.label else TIE
        given = {
            f"'{index + 1}'": f"CASE WHEN {self._fired[index]} > {least!r} THEN {self._given(index)} ELSE 0 END"
            for index in self._own[label]
        }
        return _first_largest({"'otherwise'": "0", **given}, TIE)


class _ClusterQuery(_ClassQuery):
    def scores(self) -> list[Select]:
        """In logs, since the products underflow."""
        logs = []
        for name, rule in zip(self._fired, self._rules.rules, strict=True):
            total = _sum(list(map(self._log_factor, rule.conditions)), "\n      + ")
            logs.append((name, total, self._rules.text(rule, most=_MAX_CONDITIONS_QUOTED)))
        tops, points = [], []
        for label, name in self._points.items():
            own, top = [self._fired[index] for index in self._own[label]], f"{name}_top"
            if len(own) > 1:
                tops.append((top, _first_largest({each: each for each in own}, 0), ""))
            total = f"{top} + LN({_sum([f'EXP({each} - {top})' for each in own])})" if len(own) > 1 else own[0]
            points.append((name, total, label))
        return [logs, tops, points]

    def _log_factor(self, term: NumberTerm | CategoryTerm) -> str:
        value = self._values[term.column]
        if isinstance(term, NumberTerm):
            return f"COALESCE(LN({term.weight!r}) - POWER(({value} - ({term.centre!r})) / {term.width!r}, 2), 0)"
        cases = " ".join(f"WHEN {_text(category)} THEN {share!r}" for category, share in term.memberships.items())
        return f"LN(CASE {value} {cases} ELSE 1 END)" if cases else "0"

    def _decider(self, label: str) -> str:
        return _first_largest({f"'{index + 1}'": self._fired[index] for index in self._own[label]}, 0)


class _SugenoQuery(_Query):
    adds = "the prediction and the rule that moved it most"
    _rules: NumberRules

    def scores(self) -> list[Select]:
        total = _sum([repr(self._rules.base.effect), *self._added])
        return [self._firing(), [(f"{self._prefix}total", total, self._rules.text(self._rules.base))]]

    @property
    def _added(self) -> list[str]:
        return [f"({rule.effect!r}) * {name}" for rule, name in zip(self._rules.rules, self._fired, strict=True)]

    def decision(self, table: Table) -> list[Select]:
        prediction, rule = map(_name, free_names(("prediction", "rule"), table.names))
        total, (low, high) = f"{self._prefix}total", self._rules.limits
        value = f"CASE WHEN {total} < {low!r} THEN {low!r} WHEN {total} > {high!r} THEN {high!r} ELSE {total} END"
        sizes = {f"'{number}'": f"ABS({added})" for number, added in enumerate(self._added, 1)}
        return [[(prediction, value, ""), (rule, _first_largest({"'base'": "0", **sizes}, self._rules.tie), "")]]


_QUERIES: dict[type[RuleSet], Callable[[Any, str], _Query]] = {
    LinguisticRules: _LinguisticQuery,
    ClusterRules: _ClusterQuery,
    NumberRules: _SugenoQuery,
}


def _select(step: Select, source: str) -> str:
    columns = (f"{f'    {_comment(note)}{chr(10)}' if note else ''}    {value} AS {name}" for name, value, note in step)
    return "  SELECT *,\n" + ",\n".join(columns) + f"\n  FROM {source}"


def _membership(value: str, below: Cut | None, above: Cut | None) -> str:
    """The last branches of a CASE."""
    sides = [f"{lead}{_above(value, cut)}" for lead, cut in (("", below), ("1 - ", above)) if cut]
    if below and above:  # the lesser of the two sides is the rising one, up to where they cross
        crossing = below.at + (above.at - below.at) * (below.half_width / (below.half_width + above.half_width))
        return f"WHEN {value} < {crossing!r} THEN {sides[0]} ELSE {sides[1]}"
    return f"ELSE {sides[0]}"


def _above(value: str, cut: Cut) -> str:
    at, half_width = f"({cut.at!r})" if cut.at < 0 else repr(cut.at), cut.half_width
    offset = f"{value} - {at}"
    ends = f"WHEN {offset} <= -{half_width!r} THEN 0 WHEN {offset} >= {half_width!r} THEN 1"
    return f"CASE {ends} ELSE 0.5 + ({offset}) / {2 * half_width!r} END"


def _first_largest(values: dict[str, str], tie: float) -> str:
    """The key of the first value that no later one beats. The databases have no GREATEST in common."""
    *keys, last = values
    listed, margin = list(values.values()), f" - {tie!r}" if tie else ""
    cases = []
    for index, key in enumerate(keys):
        unbeaten = " AND ".join(f"{listed[index]} >= {later}{margin}" for later in listed[index + 1 :])
        cases.append(f"\n        WHEN {unbeaten} THEN {key}")
    return f"CASE{''.join(cases)} ELSE {last} END" if cases else last


def _sum(parts: list[str], plus: str = " + ") -> str:
    """A long sum is bracketed, since databases limit the depth of an expression."""
    if len(parts) <= _MAX_IN_A_ROW:
        return plus.join(parts)
    groups = (parts[start : start + _MAX_IN_A_ROW] for start in range(0, len(parts), _MAX_IN_A_ROW))
    return _sum([f"({plus.join(group)})" for group in groups], plus)


def _with_zeros_as_in(text: str, codes: Sequence[str]) -> str:
    """A column of numbers drops the leading zeros of a code, and a column of text keeps them."""
    if not any(code.startswith("0") and code != "0" for code in codes):
        return f"CASE WHEN {text} LIKE '0_%' THEN COALESCE(NULLIF(LTRIM({text}, '0'), ''), '0') ELSE {text} END"
    width = len(codes[0])
    if any(len(code) != width for code in codes):
        return text
    return f"SUBSTR('{'0' * width}', LENGTH({text}) + 1) || NULLIF({text}, '')"


def _is_in(value: str, categories: Sequence[str]) -> str:
    return f"{value} IN ({', '.join(map(_text, categories))})"


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _comment(text: str) -> str:
    return "-- " + " ".join(text.split())
