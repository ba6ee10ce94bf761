"""What the git hooks and the hooks of coding agents run."""
