"""The warm process, which keeps the model loaded and answers reads."""
