"""Commands with which a person judges entries."""
