"""Dates as other tools and spreadsheets spell them."""

import re
from collections.abc import Iterable

from git_kyb.entry.validation import span_of
from git_kyb.errors import InvalidInput
from git_kyb.text.plain import one_line, quoted
from git_kyb.text.times import numeric_date

ORDERS = ("dmy", "mdy")
# 20/Mar/27, 20-Mar-27 or Mar 20, 27, perhaps with a time of day after it.
_SHORT_YEAR = re.compile(
    r"((?:[A-Za-z]{3,9},? )?(?:\d\d?[-/. ]?[A-Za-z]{3,9}\.?[-/ ]?|[A-Za-z]{3,9}\.?[-/ ]\d\d?(?:[-/]|,? )))"
    r"'?(\d\d)(,? (?:at )?\d\d?(?::| ?[AaPp]).*)?"
)
# Jira gives a due day the time of the midnight at which it starts.
_JIRA_DAY = re.compile(r"(\d\d?/[A-Za-z]{3,4}/\d{2,4}) (?:12:00 ?AM|0?0:00)", re.IGNORECASE)
# Notion writes the zone in brackets.
_BRACKETED_ZONE = re.compile(r"(:\d\d(?: ?[AP]M)?) \(((?:GMT|UTC)[-+\d:]*|[A-Z]{3})\)$")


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
    spelled = _BRACKETED_ZONE.sub(r"\1 \2", one_line(text))
    if found := _JIRA_DAY.fullmatch(spelled):
        spelled = found[1]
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
        spelled = found[1] + _full_year(found[2]) + (found[3] or "")
    # Without a year, as in "tomorrow", every import would give another day.
    span = span_of(spelled) if re.search(r"\d{4}", spelled) else None
    return span.text if span else text


def _full_year(year: str) -> str:
    return year if len(year) == 4 else ("19" if int(year) >= 70 else "20") + year
