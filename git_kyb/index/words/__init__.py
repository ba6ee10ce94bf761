"""Search by words: terms, postings, BM25 and snippets."""
