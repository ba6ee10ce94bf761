"""Exchanging one store with its remote: fetch, merge, push, and repair after a rewrite."""
