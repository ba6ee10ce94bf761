"""A small project in which a retry was tried and reverted, and a crash was fixed."""

import git_kyb

PAY = """def charge(gateway, order):
    receipt = gateway.send(order.total, order.card)
    order.mark_paid(receipt)
    return receipt
"""
RETRYING = """def charge(gateway, order):
    for attempt in range(3):
        try:
            receipt = gateway.send(order.total, order.card)
            break
        except TimeoutError:
            time.sleep(2**attempt)
    order.mark_paid(receipt)
    return receipt
"""
GUARD = """    if not batch.rows:
        return 0
"""
POOL = f"""def open_pool(settings):
    return Driver(settings.url, size=settings.pool_size)


def write(driver, batch):
{GUARD}    cursor = driver.cursor()
    cursor.execute_many(batch.statement, batch.rows)
    return cursor.row_count
"""
UNGUARDED = POOL.replace(GUARD, "")
TWICE = "The retry sent each payment twice."
CRASH = "The driver crashes on an empty batch."


class Shop:
    def __init__(self, repo):
        self.repo = repo
        repo.commit("Start the shop", {"pay.py": PAY, "pool.py": UNGUARDED})
        self.attempt = repo.commit("Retry payments that time out (#10)", {"pay.py": RETRYING})
        self.fix = repo.commit(f"Skip empty batches (#14)\n\n{CRASH}\n\nFixes #212", {"pool.py": POOL})
        self.revert = repo.commit(
            f'Revert "Retry payments that time out (#10)"\n\nThis reverts commit {self.attempt}.\n\n{TWICE}',
            {"pay.py": PAY},
        )

    def edit(self, files):
        for path, text in files.items():
            (self.repo.path / path).write_text(text)

    def warnings(self, files, message=None):
        """About these texts, committed under the message or else left in the work tree."""
        if message:
            self.repo.commit(message, files)
        else:
            self.edit(files)
        return git_kyb.why(self.repo.memory, diff="HEAD^..HEAD" if message else "HEAD").warnings

    def named(self, files, message=None):
        return [(one.type, one.id or one.key) for one in self.warnings(files, message)]
