"""What an entry is: its fields, file format and rules. Pure, with no I/O."""
