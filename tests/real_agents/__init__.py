"""The real agents against a mock model. A plain pytest run collects nothing here: use `run`."""
