"""How often warnings come when they should, and when they should not. Exits with 1 if a target is missed.

The data folder has a file of cases for each project, and --clones a clone of each under the same name. Every
change is judged under a message that says nothing. A prompt is given at the commit before its change, and
each file of that change is then opened. With --show, the misses and the false warnings are printed.

A fix is also undone in three harder ways: only a condition that it added is taken out; every line was
since wrapped anew; the code was since moved to a new file. vague_prompts.jsonl has model-written prompts
for some of the reverted commits, in the words of someone who has not seen them.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path

import git_kyb
from tests.bench.harness import workspace

# The least or, for ordinary commits, the greatest share.
TARGETS = {
    "redo": 0.85,
    "undo": 0.95,
    "undo: guard, wrapped or moved": 0.75,
    "ordinary": 0.04,
    "prompt of a redo": 0.70,
    "prompt of an ordinary commit": 0.08,
}
CONDITION = re.compile(r"\s*(?:\} *)?(?:else +)?if\b")


class Project:
    def __init__(self, source, path, *, with_model):
        self.path = path
        if not path.exists():
            subprocess.run(("git", "clone", "-q", "--shared", "--no-checkout", source, path), check=True)
        self.git(
            "config", *(("kyb.model", "none") if not with_model else ("--unset", "kyb.model")), check=False
        )
        self.memory = git_kyb.Memory.open(path)

    def git(self, *arguments, stdin=None, check=True):
        done = subprocess.run(
            ("git", *arguments),
            cwd=self.path,
            input=stdin and stdin.encode(errors="surrogateescape"),
            capture_output=True,
            check=check,
        )
        return done.stdout.decode(errors="surrogateescape")

    def commit(self, parent, files):
        """A commit with these texts, under a message that says nothing."""
        self.git("read-tree", parent)
        for path, text in files.items():
            blob = self.git("hash-object", "-w", "--stdin", stdin=text).strip()
            self.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
        return self.git("commit-tree", "-p", parent, "-m", "Change", self.git("write-tree").strip()).strip()

    def warnings(self, base, tip):
        return git_kyb.why(self.memory, diff=f"{base}..{tip}", look_in=["memory"]).warnings

    def of_tree(self, change):
        return self.warnings(
            f"{change}^",
            self.git("commit-tree", "-p", f"{change}^", "-m", "Change", f"{change}^{{tree}}").strip(),
        )

    def of_texts(self, at, before, after):
        base = self.commit(at, before) if before else at
        return self.warnings(base, self.commit(base, after))

    def of_prompt(self, at, words, paths):
        self.git("checkout", "-qf", "--detach", at, check=False)
        conversation = os.urandom(8).hex()
        asked = [{"text": words}, *({"files": [path]} for path in paths if (self.path / path).is_file())]
        return [
            one
            for call in asked
            for one in git_kyb.recall(self.memory, **call, conversation=conversation).warnings
        ]

    def undone(self, case):
        """The files as they are, and with the fix applied backwards."""
        [fix], at, paths = case["names"], case["at"], case["files"]
        self.git("read-tree", at)
        self.git("apply", "-R", "--cached", stdin=self.git("diff", f"{fix}^", fix, "--", *paths))
        return [
            {path: self.git("show", f"{side}:{path}", check=False) for path in paths} for side in (at, "")
        ]


def without_a_guard(now, undone):
    """The files less the first condition that the fix added, with what stands under it."""
    for path, text in now.items():
        lines, old = text.split("\n"), undone[path].split("\n")
        for how, first, last, start, end in SequenceMatcher(None, lines, old, autojunk=False).get_opcodes():
            at = next((at for at in range(first, last) if CONDITION.match(lines[at])), None)
            if how == "replace" and at is not None and last - first <= 3:
                return {path: "\n".join([*lines[:first], *old[start:end], *lines[last:]])}
            if how == "delete" and at is not None and lines[at].lstrip().startswith("if"):
                margin = lines[at][: lines[at].index("if")]
                after = next(
                    n
                    for n in range(at + 1, len(lines))
                    if not lines[n].startswith((f"{margin} ", f"{margin}\t"))
                )
                if (after := after + (lines[after].strip() == "}")) <= last:
                    return {path: "\n".join([*lines[:at], *lines[after:]])}
    return None


def wrapped(files):
    """Each argument and each part of a condition on its own line, and another indentation."""

    def line(text):
        is_plain = not re.search(r"""["'`#]|//|/\*|^\s*\*""", text)
        text = re.sub(r"(,|&&|\|\|) ", "\\1\n        ", text).replace("if(", "if (") if is_plain else text
        return re.sub(r"^ +", lambda margin: margin[0] * 2, text)

    return {path: "\n".join(map(line, text.split("\n"))) for path, text in files.items()}


def moved(now, undone):
    """Both states, with each file cut in two above the first definition that differs."""
    sides = [{}, {}]
    for path, text in now.items():
        same = "".join(
            one
            for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(text, undone[path], strict=False))
        )
        cut = max((found.end() for found in re.finditer(r"\n\n(?=\w)", same)), default=0)
        for side, own in zip(sides, (text, undone[path]), strict=True):
            side |= {path: own[:cut] or "\n", re.sub(r"[^/]+$", r"part_\g<0>", path): own[cut:]}
    return sides


def outcomes(project, case, parts):
    """Each measure that the case counts for, with the warnings that came."""
    task = case["task"]
    if task == "undo" and "undo" in parts:
        now, undone = project.undone(case)
        yield "undo", project.of_texts(case["at"], None, undone)
        if guardless := without_a_guard(now, undone):
            yield "undo: guard", project.of_texts(case["at"], None, guardless)
        yield "undo: wrapped", project.of_texts(case["at"], wrapped(now), wrapped(undone))
        yield "undo: moved", project.of_texts(case["at"], *moved(now, undone))
    if task in ("redo", "ordinary") and task in parts:
        yield task, project.of_tree(case["change"])
    if task in ("redo", "ordinary") and "prompts" in parts:
        paths = project.git("diff", "--name-only", f"{case['change']}^", case["change"]).splitlines()
        name = "prompt of a redo" if task == "redo" else "prompt of an ordinary commit"
        yield name, project.of_prompt(f"{case['change']}^", case["words"], paths)
    if task == "vague" and "prompts" in parts:
        yield "vague prompt", project.of_prompt(case["at"], case["words"], case["files"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the cases")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="work here, and reuse the indexes next time")
    parser.add_argument("--only", nargs="+", default=["redo", "undo", "ordinary", "prompts"])
    parser.add_argument("--with-model", action="store_true")
    parser.add_argument("--show", action="store_true")
    chosen, counts = parser.parse_args(), defaultdict(list)
    vague = [*map(json.loads, Path(__file__).with_name("vague_prompts.jsonl").read_text().splitlines())]
    with workspace(chosen.keep) as folder:
        for file in sorted(chosen.data.glob("*.jsonl")):
            project = Project(chosen.clones / file.stem, folder / file.stem, with_model=chosen.with_model)
            if "prompts" in chosen.only:
                project.git("checkout", "-qf", "--detach", "origin/HEAD", check=False)
                subprocess.run(("git", "-c", "kyb.model=none", "kyb", "index"), cwd=project.path, check=True)
            cases = [
                *map(json.loads, file.read_text().splitlines()),
                *(one for one in vague if one["project"] == file.stem),
            ]
            for case in cases:
                for measure, warnings in outcomes(project, case, chosen.only):
                    names = {name for one in warnings for name in (one.id, one.revert)}
                    is_warned = bool(names & {*case["names"]} if "names" in case else names)
                    counts[measure].append(is_warned)
                    if chosen.show and is_warned != ("names" in case):
                        print(
                            file.stem,
                            measure,
                            case.get("change", "")[:10],
                            [one[:10] for one in case.get("names", ())],
                            case.get("words", "")[:70],
                        )
                        for one in warnings:
                            print(f"    {one.place} {one.summary} ({one.title[:70]})", flush=True)
    counts["undo: guard, wrapped or moved"] = [
        one for name in list(counts) if "undo: " in name for one in counts[name]
    ]
    missed = False
    for measure, own in sorted(counts.items()):
        if own:
            share, target = sum(own) / len(own), TARGETS.get(measure)
            is_missed = target is not None and (share > target if "ordinary" in measure else share < target)
            verdict = f"  (target {target}: {'MISSED' if is_missed else 'met'})" if target else ""
            print(f"{measure:<32}{sum(own):4} of {len(own):<4}{share:6.2f}{verdict}")
            missed |= is_missed
    sys.exit(missed)


if __name__ == "__main__":
    main()
