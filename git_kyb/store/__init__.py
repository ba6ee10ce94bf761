"""One memory in git: its layout, history, binding and notes."""
