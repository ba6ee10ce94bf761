"""Which commits were taken back, and by which."""
