"""Dates as other tools and spreadsheets spell them."""

import re
from collections.abc import Iterable

from git_kyb.entry.text import quoted
from git_kyb.entry.times import numeric_date
from git_kyb.entry.validation import span_of
from git_kyb.errors import InvalidInput

ORDERS = ("dmy", "mdy")
_SHORT_YEAR = re.compile(r"(\d\d?[- ][A-Za-z]{3,9}[- ])(\d\d)")


def check_order(text: str) -> str:
    if (order := text.strip().lower()) not in ORDERS:
        raise InvalidInput(f"{quoted(text)} is not an order of dates", f"use one of: {', '.join(ORDERS)}")
    return order


def evident_order(texts: Iterable[str]) -> str | None:
    """The order of day and month that dates such as 25/12/2026 show, if they all agree."""
    dates = (numeric_date(text.strip()) for text in texts)
    orders = {date.evident_order for date in dates if date} - {None}
    return orders.pop() if len(orders) == 1 else None


def iso_date(text: str, order: str | None) -> str:
    """A date in ISO form. Text that is not a date is returned as it is, and an ambiguous date is refused."""
    spelled = text.strip()
    if numeric := numeric_date(spelled):
        # Countries that write dates with dots put the day first.
        month_and_day = numeric.month_and_day(order or ("dmy" if numeric.separator == "." else None))
        if month_and_day is None:
            raise InvalidInput(
                f"the date {quoted(text)} is ambiguous: the day or the month may come first",
                "say which with --date-order dmy or --date-order mdy",
            )
        month, day = month_and_day
        spelled = f"{_full_year(numeric.year)}-{month:02}-{day:02}{numeric.rest}"
    elif found := _SHORT_YEAR.fullmatch(spelled):
        spelled = found[1] + _full_year(found[2])
    # Without a year, as in "tomorrow", every import would give another day.
    span = span_of(spelled) if re.search(r"\d{4}", spelled) else None
    return span.text if span else text


def _full_year(year: str) -> str:
    return year if len(year) == 4 else ("19" if int(year) >= 70 else "20") + year
