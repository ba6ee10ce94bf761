"""The commands that are not rows of the operation table."""
