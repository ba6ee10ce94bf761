"""Commands that send entries to other people and scopes."""
