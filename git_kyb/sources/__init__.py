"""What a repository already knows: its commit messages and documents, indexed beside the entries."""
