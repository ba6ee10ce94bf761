"""The table of operations, and how their arguments and results are described."""
