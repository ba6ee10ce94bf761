"""The background process that keeps the model loaded, and how a command is handed to it."""
