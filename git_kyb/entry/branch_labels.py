"""The labels of an entry that depends on an unmerged branch."""


def branch_labels(pending: str | None, holds_until: str | None) -> list[str]:
    """The words in which every face says that an entry waits for a branch, or holds until one is merged."""
    forms = (("pending on {}", pending), ("applies until {} is merged", holds_until))
    return [form.format(branch) for form, branch in forms if branch]
