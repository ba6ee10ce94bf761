"""Commands that set coding agents up and brief them."""
