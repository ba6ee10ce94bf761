"""Commands for decisions, incidents and tasks."""
