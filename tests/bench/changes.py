"""Whether the check sees each change of meaning, overlooks formatting, and can anchor what is defined.

    python -m tests.bench.changes CLONE... [--show 5]

It needs Universal Ctags, and ruff, gofmt, prettier, clang-format and rustfmt on the PATH. The clones are
left as they are. It takes up to 25 files of each language in each clone, drawn with a fixed seed, and
judges them in a scratch repository with the function that the check and the labels use.

- Anchored: of the definitions that Ctags lists, the share for which an anchor with that name finds Ctags'
  line. Imports, packages, labels, RSpec's examples, Ctags' locals and anonymous things are left out.
- Caught: in definitions whose lines Ctags gives, one operator, number or string is altered, or one line
  dropped or, in Python and YAML, indented otherwise. Pygments says where those are. A Python edit after
  which `ast` gives the same tree is not counted. Where Ctags gives no last line, the finder's is taken.
  Each edit is judged for the symbol, and for an anchor on the edited line.
- Flagged: the share of definitions that count as changed once the formatter has run with other settings.
  gofmt has none, so it is given the file with spaces for its tabs. Imports are not sorted.

The manual's figures are from repositories that were not used in writing the rules: httpx, chi, hyperfine,
commander.js, ky, javapoet, snappy, hiredis, faraday, phpdotenv and MediatR. Ctags' four YAML tags, none of
which is a key, count as misses.
"""

import argparse
import ast
import json
import random
import re
import shlex
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Number, Operator, String

from git_kyb.code.anchor_change import anchor_change
from git_kyb.code.code_state import CodeStates
from git_kyb.code.source_file import SourceFile
from tests.bench.harness import workspace
from tests.support import Repo

FILES, EDITS_OF_A_FILE, LARGEST = 25, 12, 150_000
PRETTIER = "prettier --no-config --no-editorconfig --print-width 66 --tab-width 4 --stdin-filepath {}"
CLANG = "clang-format --assume-filename={} --style='{{BasedOnStyle: %s, SortIncludes: false}}'"
RUFF = "ruff format --isolated --line-length 66 --config indent-width=2"
RUFF += " --config \"format.quote-style='single'\" -"
RUSTFMT = (
    "rustfmt --edition 2021 --config max_width=70,tab_spaces=2,reorder_imports=false,reorder_modules=false"
)
# By ending: the language as Ctags and as Pygments call it, and its formatter.
LANGUAGES = {
    ".py": ("Python", "python", RUFF),
    ".go": ("Go", "go", "gofmt -s"),
    ".js": ("JavaScript", "javascript", PRETTIER),
    ".ts": ("TypeScript", "typescript", PRETTIER),
    ".rs": ("Rust", "rust", RUSTFMT),
    ".c": ("C", "c", CLANG % "Mozilla"),
    **dict.fromkeys((".cc", ".cpp", ".h"), ("C++", "cpp", CLANG % "Microsoft")),
    ".java": ("Java", "java", CLANG % "Microsoft"),
    ".cs": ("C#", "csharp", CLANG % "Google"),
    ".rb": ("Ruby", "ruby", None),
    ".php": ("PHP", "php", None),
    ".kt": ("Kotlin", "kotlin", None),
    ".sh": ("Sh", "bash", None),
    ".tf": ("Terraform", "terraform", None),
    ".sql": ("SQL", "sql", None),
    ".yml": ("Yaml", "yaml", PRETTIER),
}
NO_DEFINITIONS = ("package", "packageName", "label", "local", "heredoc", "unknown", "anchor", "receiver")
OPERATORS = {"==": "!=", "!=": "==", "<": "<=", ">": ">=", "+": "-", "-": "+", "&&": "||", "||": "&&"}
OPERATORS |= {"and": "or", "or": "and", "=": "+=", "*": "/", "<=": "<", ">=": ">", "!": "", "not": ""}


def tags_of(file, language):
    command = ["ctags", "--output-format=json", "--fields=+neK", f"--language-force={language}", "-f-", file]
    options = ["--extras=-{anonymous}", "--languages=-RSpec"]
    listing = subprocess.run([command[0], *options, *command[1:]], capture_output=True)
    for tag in map(json.loads, listing.stdout.decode(errors="replace").splitlines()):
        is_left_out = (language, tag["kind"]) in (("Python", "namespace"), ("PHP", "alias"))
        # Ctags calls a Kotlin lambda a method, and its parameters too.
        is_left_out |= tag["kind"] == "method" and "<lambda>" in tag["name"] + tag.get("scope", "")[-8:]
        is_left_out |= bool(re.search(r"=\s*require\(", str(tag.get("pattern"))))
        if not (
            tag["kind"] in NO_DEFINITIONS or is_left_out or re.match(r"__anon|anonymous|_$", tag["name"])
        ):
            yield tag


def located(source, tag):
    """The symbol under which a tag's definition is found: with Ctags' owners, none, or the finder's."""
    owners = re.split(r"\.|::|\\", tag.get("scope", "")) + ["impl"] * (tag["kind"] == "implementation")
    symbols = [".".join([*filter(None, owners[at:]), tag["name"]]) for at in (0, -1, 99)]
    symbols += [f"{one.symbol}.{tag['name']}" for one in source.around(tag["line"])]
    symbols += [one.symbol for one in source.around(tag["line"]) if one.names[-1] == tag["name"]]
    return next((one for one in symbols if any(tag["line"] in it.lines for it in source.find(one))), None)


def edits_of(text, lexer):
    """By line, each edit as its kind, the offsets of what it replaces, and the new text."""
    edits, line, position, starts = defaultdict(list), 1, 0, {}
    for _, kind, value in get_lexer_by_name(lexer).get_tokens_unprocessed(text):
        span = (position, position + len(value))
        if kind in Operator and value in OPERATORS:
            edits[line].append(("operator", *span, OPERATORS[value]))
        elif kind in Number and value.isdigit():
            edits[line].append(("literal", *span, str(int(value) + 1)))
        elif kind in String and kind not in String.Doc and (word := re.search(r"\w\w", value.split("\n")[0])):
            edits[line].append(("literal", position + word.start() + 1, position + word.start() + 1, " "))
        if re.search(r"\w", value) and kind not in Comment and kind not in String.Doc:
            starts.setdefault(line, text.rfind("\n", 0, position) + 1)
        line, position = line + value.count("\n"), span[1]
    for line, start in starts.items():
        whole = text[start : text.find("\n", start) + 1]
        edits[line].append(("dropped line", start, start + len(whole), ""))
        if lexer in ("python", "yaml"):
            step = "    " if lexer == "python" else "  "
            edits[line].append(("indentation", start, start, step))
            edits[line] += [("indentation", start, start + len(step), "")] * whole.startswith(step)
    return edits


def meaning(text, lexer):
    """What an independent parser makes of the text, where there is one."""
    import yaml

    try:
        if lexer == "python":
            return ast.dump(ast.parse(text))
        return repr(list(yaml.load_all(text, yaml.BaseLoader))) if lexer == "yaml" else text
    except (SyntaxError, yaml.YAMLError):
        return None


def edited(source, extents, lexer, chance):
    """Some edits, each with a symbol that it changes, its line and the text after it."""
    edits, before = edits_of(source.text, lexer), meaning(source.text, lexer)
    places = defaultdict(list)
    for symbol, lines in extents.items():
        # An edit to the first line may rename or move the definition, which is no change.
        for line in lines[1:]:
            for edit in edits[line]:
                places[edit[0]].append((symbol, line, edit))
    for kind, own in places.items():
        for symbol, line, (_, start, end, new) in chance.sample(own, min(len(own), EDITS_OF_A_FILE // 4)):
            text = source.text[:start] + new + source.text[end:]
            if meaning(text, lexer) != before:
                yield kind, symbol, line, text


def reformatted(name, text, formatter):
    done = subprocess.run(
        shlex.split(formatter.format(name)), input=text.encode(), capture_output=True, cwd="/"
    )
    return None if done.returncode else done.stdout.decode()


def measure(repo, clone, path, counts, misses):
    language, lexer, formatter = LANGUAGES[path.suffix]
    name = f"file{path.suffix}"
    source = SourceFile(name, (clone / path).read_text(errors="replace"))
    chance, extents = random.Random(str(path)), {}

    def count(figure, is_right, what):
        counts[language][figure] += 1
        if not is_right:
            misses[language, figure].append(f"{clone / path}: {what}")

    for tag in tags_of(clone / path, language):
        symbol = located(source, tag)
        count("anchored", symbol, f"{tag['line']} {tag['kind']} {tag.get('scope', '')} {tag['name']}")
        if symbol and tag["kind"] != "namespace":
            last = tag.get("end") or next(one.last for one in source.find(symbol) if tag["line"] in one.lines)
            extents[symbol] = range(tag["line"], last + 1)
    if language == "Yaml":
        extents = {one.symbol: one.lines for one in source.definitions if len(one.names) == 1}

    def judge(before):
        commit, repository = repo.commit(files={name: before}), repo.memory.repository
        old = CodeStates(repository).at(commit)

        def is_flagged(after, *inners):
            (repo.path / name).write_text(after)
            states = CodeStates(repository)
            states._states[commit] = old
            verdicts = [anchor_change(repository, f"{name}:{one}", commit, None, states) for one in inners]
            return [one.state not in ("same", "moved") for one in verdicts]

        return is_flagged

    is_flagged = judge(source.text)
    for kind, symbol, line, after in edited(source, extents, lexer, chance):
        for figure, is_caught in zip(
            ("caught", "caught on lines"), is_flagged(after, symbol, line), strict=True
        ):
            count(figure, is_caught, f"{symbol}, {kind} in line {line}")
    before = source.text.replace("\t", "  ") if language == "Go" else source.text
    if after := formatter and reformatted(name, before, formatter):
        for symbol, flagged in zip(extents, judge(before)(after, *extents), strict=True):
            count("not flagged", not flagged, symbol)


def files_of(clones, endings):
    for clone in map(Path.resolve, clones):
        names = subprocess.run(["git", "-C", clone, "ls-files", "-z"], capture_output=True, text=True).stdout
        paths = [Path(name) for name in names.split("\0") if (clone / name).is_file()]
        for ending in endings:
            own = [one for one in paths if one.suffix == ending and (clone / one).stat().st_size < LARGEST]
            # In a minified file, a definition's lines say nothing of where it ends.
            own = [one for one in own if not re.search(rb"(?m)^.{500}", (clone / one).read_bytes())]
            yield from ((clone, one) for one in random.Random(0).sample(own, min(len(own), FILES)))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print this many misses of each figure")
    parser.add_argument("--only", nargs="+", default=LANGUAGES, help="endings, such as .py")
    options = parser.parse_args()
    counts, misses = defaultdict(Counter), defaultdict(list)
    with workspace(None) as folder:
        for clone, path in files_of(options.clones, options.only):
            shutil.rmtree(folder / "scratch", ignore_errors=True)
            measure(Repo.create(folder / "scratch"), clone, path, counts, misses)
    for (language, figure), own in list(misses.items()):
        for miss in random.Random(0).sample(own, min(len(own), options.show)):
            print(f"{language}, not {figure}: {miss}")
        misses["All", figure] += own
    counts["All"] = sum(counts.values(), Counter())
    for language, own in counts.items():
        shares = (
            f"{figure} {1 - len(misses[language, figure]) / total:.2%} of {total:,}"
            for figure, total in own.items()
        )
        print(f"{language:11} {'; '.join(shares)}")


if __name__ == "__main__":
    main()
