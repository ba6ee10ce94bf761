"""The readers and writers of each import and export format."""
