"""A team's memory, kept in its own git repository."""

__version__ = "0.1.0"
