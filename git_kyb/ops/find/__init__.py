"""Commands that look entries up."""
