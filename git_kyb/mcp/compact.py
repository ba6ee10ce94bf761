"""Compact answers: what an agent needs to judge a hit and to ask for the whole of it."""

from typing import Any


def shortened(data: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if name not in ("tips", "exact", "sources_mode")}
