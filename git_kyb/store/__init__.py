"""One memory in git: objects, refs and history."""
