"""The code's own history: commits, changed lines, symbols and renames."""
