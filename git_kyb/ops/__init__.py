"""The commands: a folder for each group of the help, and a file named after each command."""
