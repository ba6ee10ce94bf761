"""What a secret looks like: the tables of rules, and the tests that they share."""
