"""The cues of `recall`: which entries and sources a prompt, a file or a failure calls up."""
