"""The language server: the face for editors."""
