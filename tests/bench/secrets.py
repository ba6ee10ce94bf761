"""How many pasted secrets the scanner finds, and how often it objects to real text.

    python -m tests.bench.secrets [--held-out] [--show] [--sets FOLDER] [REPOSITORY...]

Each line of pasted_forms.txt is a model-written form: ⏎ is a line break, and «name» a random value.

The 209 forms were written before the rules, and split into halves by a seeded hash. Only one half was run
while the rules were written. Each form is filled five times, and a text counts as caught if masking leaves
no four consecutive characters of its secret.

For false alarms, a document is a commit message, a .md, .rst, .txt or .adoc file, or a record of a
retrieval set. The manual's figures are from those sets, click and curl, which were used for tuning, and
from ripgrep and express, which were not.
"""

import argparse
import base64
import gzip
import hashlib
import json
import random
import re
import string
import subprocess
import uuid
from pathlib import Path

from git_kyb.text.secrets import find_secrets, redact

SEED = 17
FILLINGS = 5
WORDS = ("Summer", "Rain", "Falcon", "Maple", "Harbor", "Tiger", "Copper", "Violet", "Pepper", "Comet")
DOCS = (".md", ".rst", ".txt", ".adoc")


def characters(rng, length, alphabet=string.ascii_letters + string.digits):
    return "".join(rng.choices(alphabet, k=length))


VALUES = {
    "pw": lambda rng: characters(rng, rng.randint(10, 18)),
    "symbols": lambda rng: (
        characters(rng, 5) + rng.choice("!#%*@^+") + characters(rng, 6) + rng.choice("!#7")
    ),
    "human": lambda rng: (
        f"{rng.choice(WORDS)}{rng.choice(WORDS)}{rng.randint(1, 2030)}{rng.choice(['', '!'])}"
    ),
    "dotted": lambda rng: f"{rng.choice(WORDS)}.{rng.choice(WORDS)}{rng.randint(1990, 2030)}",
    "bracket": lambda rng: f"{characters(rng, 4)}[{characters(rng, 4)}]{characters(rng, 4)}",
    "word": lambda rng: (rng.choice(WORDS) + rng.choice(WORDS)).lower(),
    "hex": lambda rng: rng.randbytes(16).hex(),
    "b32": lambda rng: base64.b32encode(rng.randbytes(20)).decode(),
    "b62": lambda rng: characters(rng, rng.randint(32, 44)),
    "b64": lambda rng: base64.b64encode(rng.randbytes(32)).decode(),
    "uuid": lambda rng: str(uuid.UUID(bytes=rng.randbytes(16))),
}


def forms(*, held_out):
    """One half of the forms, which are put in the order of a seeded hash."""
    lines = Path(__file__).with_name("pasted_forms.txt").read_text().splitlines()
    lines.sort(key=lambda form: hashlib.sha256(f"{SEED}{form}".encode()).digest())
    return lines[held_out::2]


def is_caught(form, filling):
    """Whether masking leaves no four characters in a row of the form's values."""
    rng = random.Random(f"{SEED}{form}{filling}")
    parts = re.split("«(.*?)»", form.replace("⏎", "\n"))
    frame = "".join(parts[::2])
    parts[1::2] = values = [VALUES[name](rng) for name in parts[1::2]]
    left = redact("".join(parts))
    pieces = (value[start : start + 4] for value in values for start in range(len(value) - 3))
    return not any(piece in left and piece not in frame for piece in pieces)


def report_catches(*, held_out, show):
    caught = {form: sum(is_caught(form, n) for n in range(FILLINGS)) for form in forms(held_out=held_out)}
    total, whole = sum(caught.values()), sum(count == FILLINGS for count in caught.values())
    print(
        f"{'held-out' if held_out else 'tuning'} half: {total} of {len(caught) * FILLINGS} texts caught;"
        f" {whole} of {len(caught)} forms in every filling"
    )
    for form, count in caught.items():
        if show and count < FILLINGS:
            print(f"  {count}/{FILLINGS} {form}")


def git(repository, *arguments):
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def collections(sets, repositories):
    for corpus in sorted(Path(sets).glob("*/corpus.jsonl.gz")) if sets else ():
        rows = map(json.loads, gzip.decompress(corpus.read_bytes()).splitlines())
        yield corpus.parent.name, [f"{row.get('title', '')}\n{row['text']}" for row in rows]
    for repository in repositories:
        name = Path(repository).name
        yield f"{name} commits", git(repository, "log", "-z", "--format=%B").split("\0")[:-1]
        paths = git(repository, "ls-tree", "-rz", "--name-only", "HEAD").split("\0")
        yield f"{name} docs", [git(repository, "show", f"HEAD:{one}") for one in paths if one.endswith(DOCS)]


def report_alarms(name, texts, *, show):
    alarms = [(text, found) for text in texts if (found := find_secrets(text))]
    print(f"{name}: {len(alarms)} of {len(texts)} documents")
    for number, (text, found) in enumerate(alarms if show else ()):
        for one in found:
            print(f"  {number} {one.kind}: {text[max(0, one.start - 50) : one.start]!r}", end=" ")
            print(repr(text[one.start : one.end][:60]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="also measure the held-out half")
    parser.add_argument("--show", action="store_true", help="print each miss and each alarm")
    parser.add_argument("--sets", help="the folder of the retrieval sets")
    parser.add_argument("repositories", nargs="*")
    given = parser.parse_args()
    for held_out in (False, True)[: 1 + given.held_out]:
        report_catches(held_out=held_out, show=given.show)
    for name, texts in collections(given.sets, given.repositories):
        report_alarms(name, texts, show=given.show)


if __name__ == "__main__":
    main()
