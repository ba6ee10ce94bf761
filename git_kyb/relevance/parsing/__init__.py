"""Reading a question out of a prompt, an error, a path or a range of commits."""
