"""Each policy asks some matchers, and chooses among their evidence for one kind of answer."""
