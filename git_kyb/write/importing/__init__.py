"""Writing many entries that come from files of other tools."""
