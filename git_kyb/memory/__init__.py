"""The stores in scope, their remotes, and who is calling."""
