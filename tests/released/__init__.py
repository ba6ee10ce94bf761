"""The guard on what is released: later versions may add to it, and may not take from it.

Each release has a folder here, named after its commit, with its interface and a memory that it wrote.
To record the next one, add its commit to `RELEASES` in program.py and run, from the top of the checkout:

    .venv/bin/python -m tests.released.record COMMIT

First add the release's new error codes to runs.py, and its new fields to sample_memory.py. Commit the new
folder, and leave the older ones as they are. Nothing here names a module inside `git_kyb` except the entry
point, so the same code runs on every release and on today's program.
"""
