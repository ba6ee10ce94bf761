"""Commands that set a memory up and look after it."""
