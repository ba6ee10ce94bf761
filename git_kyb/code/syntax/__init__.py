"""The language, tokens, definitions and comments of source text. Use them through `code/source_file.py`."""
