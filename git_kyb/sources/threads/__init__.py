"""Pull requests and issues: their download, the local copy, and their links to commits."""
