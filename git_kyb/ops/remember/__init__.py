"""Commands that record and change entries."""
