"""From a question to an answer: matchers give evidence, and a policy chooses among it."""
