"""What users stored with a release opens, whole, in today's program.

Each release has a folder here, named after its commit, with a memory that it wrote and what it answered.
To record the next one, add its commit to `RELEASES` in program.py, add what it newly stores to
sample_memory.py and run, from the top of the checkout:

    .venv/bin/python -m tests.released.record COMMIT

Commit the new folder, and leave the older ones as they are.
"""
