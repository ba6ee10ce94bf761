"""The time zone in which dates are read: the process's own, unless a server names its caller's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta, timezone, tzinfo

from git_kyb.errors import InvalidInput
from git_kyb.text.plain import quoted

_ZONE: ContextVar[tzinfo | None] = ContextVar("zone", default=None)


def local_zone() -> tzinfo | None:
    """The zone to hand to `datetime`, for which None means the process's own."""
    return _ZONE.get()


@contextmanager
def in_zone(names: str | None) -> Iterator[None]:
    """Read dates in the first known zone of `names`, such as `Pacific/Auckland +13:00`; None is our own.

    The offset serves where this machine's list of zones lacks the name.
    """
    token = _ZONE.set(_first_known(names) if names else None)
    try:
        yield
    finally:
        _ZONE.reset(token)


def _first_known(names: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    for name in names.split()[:2]:
        if offset := re.fullmatch(r"([+-])([01][0-9]|2[0-3]):([0-5][0-9])", name):
            sign = -1 if offset[1] == "-" else 1
            return timezone(sign * timedelta(hours=int(offset[2]), minutes=int(offset[3])))
        if re.fullmatch(r"[\w+/-]{1,64}", name, re.ASCII):
            with suppress(KeyError, ValueError, OSError):
                return ZoneInfo(name)
    raise InvalidInput(
        f"unknown time zone {quoted(names)}", "give a name such as Europe/Paris, or an offset such as +01:00"
    )
