"""The one path by which entries change, and its rules."""
