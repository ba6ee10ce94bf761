"""What a user can do: one module per family of operations, and the table that lists them."""
