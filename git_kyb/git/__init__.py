"""Git in general: running it, and its config, refs, objects and locks."""
