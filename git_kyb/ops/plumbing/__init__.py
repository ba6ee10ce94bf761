"""Commands for scripts."""
