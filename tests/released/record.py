"""Records a release: `python -m tests.released.record COMMIT` writes the folder of that name."""

import json
import sys
import tempfile
from pathlib import Path

from tests.released import sample_memory
from tests.released.program import HERE, Program, extract_release


def main(commit):
    folder = HERE / commit
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        tree = extract_release(commit, scratch / "source")
        sample_memory.save(sample_memory.write(Program(scratch / "writing", tree)), folder / "memory")
        restored = sample_memory.restore(folder / "memory", Program(scratch / "reading", tree))
        # One answer a line keeps the file short.
        rows = [
            f"{json.dumps(line)}: {json.dumps(answer, ensure_ascii=False)}"
            for line, answer in sample_memory.answers(restored).items()
        ]
        (folder / "answers.json").write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
