"""What can be rebuilt from a store: versions, postings, vectors and their ranking."""
