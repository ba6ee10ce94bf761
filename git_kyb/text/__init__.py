"""Pure helpers for text: quoting, decoding, Markdown, times, words and secrets."""
