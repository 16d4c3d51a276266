"""Dates as people write them."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from subsetlab.arrays import Doubles
from subsetlab.errors import InputError
from subsetlab.findings import Change, FixableInputError

#: The reason for which a column of dates is set aside.
DATE = "a date"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d{4}|\d\d)|\d{4}年\d\d?月\d\d?日"
    rf"|{_DAY}[-/ ]?{_MONTH}[-/, ]*\d{{2,4}}|{_MONTH}[- ]{_DAY}[-, ]+\d{{2,4}}|\d{{4}}[- ]{_MONTH}[- ]\d\d?)"
    r"(?:(?:T|,? ).*)?",
    re.IGNORECASE,
)
_PERIOD = re.compile(
    rf"(?:19|20)\d\d(?:[-/](?:0?[1-9]|1[0-2])|[- ]?Q[1-4])|(?:\d\d?[-/]|Q[1-4][- ]?|{_MONTH}[- ])(?:19|20)\d\d"
    rf"|{_MONTH}-\d\d",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d),?(.*)")
_RESPELLINGS = (
    (re.compile(r"(\d{4})年(\d\d?)月(\d\d?)日"), r"\1-\2-\3"),
    (re.compile(r"^Q(\d)[- ]?(\d{4})$", re.IGNORECASE), r"\2Q\1"),
    (re.compile(r"^(\d{4})[- ]Q", re.IGNORECASE), r"\1Q"),
    (re.compile(rf"^({_MONTH}-\d\d)$", re.IGNORECASE), r"1-\1"),
)
_SERIAL = re.compile(r"[2-7]\d{4}(?:\.\d+)?")
_DATE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:date|datetime|timestamp|day|dob|dt|fecha|дата)(?:$|[\W_\d])|datum|birth(?:day|date)|日期"
    r"|ed[_ ](?:at|on)$|^(?:created|updated|joined)$)|[a-z]Date"
)
EARLIEST_DATE_NUMBER = 7_000
#: Spreadsheet day numbers, YYYYMMDD, and Unix seconds and milliseconds.
_DATE_NUMBERS = ((EARLIEST_DATE_NUMBER, 60_000), (19_000_101, 21_001_231), (3e8, 4e9), (3e11, 4e12))
_SERIAL_OF_1970 = 25_569
_A_BLOCK = 20_000


def are_dates(cells: Sequence[str]) -> bool:
    """Whether these distinct cells name days, months or quarters. A spreadsheet may have left some as numbers."""
    first = cells[:: max(1, len(cells) // 100)]
    spelled = sum(bool(_DATE.fullmatch(cell) or _PERIOD.fullmatch(cell)) for cell in first)
    return spelled > 0 and spelled + sum(_SERIAL.fullmatch(cell) is not None for cell in first) > 0.9 * len(first)


def are_date_numbers(name: str, values: Doubles) -> bool:
    """Whether a numeric column is named like a date, and lies where dates do when they are stored as numbers."""
    if not _DATE_NAME.search(name) or re.search(r"per[\W_]day|/day", name, re.IGNORECASE):
        return False
    return any(low <= np.nanmin(values) and np.nanmax(values) <= high for low, high in _DATE_NUMBERS)


def read_days(name: str, cells: Sequence[str], day_first: bool | None = None) -> Doubles:
    """Days since 1970 for each distinct cell of the column `name`."""
    days = np.full(len(cells), np.nan)
    year_last = {index: match for index, cell in enumerate(cells) if (match := _YEAR_LAST.fullmatch(cell))}
    if day_first is None:
        day_first = _proven_day_first(name, list(year_last.values()))
    spelled = list(cells)
    for index, match in year_last.items():
        spelled[index] = _year_first(match, day_first)
    for start in range(0, len(cells), _A_BLOCK):
        days[start : start + _A_BLOCK] = _parse(spelled[start : start + _A_BLOCK])
    if np.isnan(days).any():
        raise InputError(f"'{name}' holds '{cells[np.isnan(days).argmax()]}', which is neither a date nor a number.")
    return days


def _proven_day_first(name: str, dates: list[re.Match[str]]) -> bool:
    day_first = next((date[0] for date in dates if int(date[1]) > 12), None)
    month_first = next((date[0] for date in dates if int(date[3]) > 12), None)
    if day_first and month_first:
        raise InputError(f"'{name}' mixes day-first dates ('{day_first}') with month-first dates ('{month_first}').")
    # Nobody writes the month first between full stops.
    doubtful = next((date[0] for date in dates if date[2] != "." and int(date[1]) != int(date[3])), None)
    if doubtful and not day_first and not month_first:
        raise FixableInputError(
            f"In '{name}', nothing tells whether '{doubtful}' has the day or the month first. "
            "Say which (--day-first or --month-first).",
            Change("Day first", options={"day_first": True}),
            Change("Month first", options={"day_first": False}),
        )
    return not month_first


def _year_first(date: re.Match[str], day_first: bool) -> str:
    day, month = (date[1], date[3]) if day_first else (date[3], date[1])
    year = date[4] if len(date[4]) == 4 else ("19" if date[4] >= "69" else "20") + date[4]
    return f"{year}-{month:0>2}-{day:0>2}{date[5]}"


def _parse(cells: list[str]) -> Doubles:
    """NaN where a cell is no date. The quick ways come first, and each takes what the last one left."""
    days = _in_format([cell if len(cell) > 5 else "" for cell in cells], "ISO8601")
    left = {}
    for index in np.flatnonzero(np.isnan(days)).tolist():
        cell = cells[index]
        if _SERIAL.fullmatch(cell):
            days[index] = float(cell) - _SERIAL_OF_1970
        elif _DATE.fullmatch(cell) or _PERIOD.fullmatch(cell):  # the lenient parser would take "May" or "3"
            for pattern, replacement in _RESPELLINGS:
                cell = pattern.sub(replacement, cell)
            left[index] = cell
    with warnings.catch_warnings(action="ignore"):
        for spelling in (guess_datetime_format(next(iter(left.values()), "")), "mixed"):
            if spelling and (indices := [index for index in left if np.isnan(days[index])]):
                days[indices] = _in_format([left[index] for index in indices], spelling)
    return days


def _in_format(cells: list[str], spelling: str) -> Doubles:
    moments = pd.to_datetime(cells, format=spelling, errors="coerce", utc=True).tz_localize(None).to_numpy()
    return np.asarray((moments - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
