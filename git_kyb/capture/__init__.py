"""Hooks, and turning commits into proposed entries."""
