"""Ranking the documents of a snapshot against a query or another entry."""
