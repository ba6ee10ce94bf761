"""Text as words: terms, their postings, and snippets that mark them."""
