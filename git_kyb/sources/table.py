"""The sources: what a repository already knows beside its entries. A new one is a module and a row."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

# The codes of the index's `kind` column. A silent commit is numbered too, so that it is read only once.
SILENT, COMMIT, SECTION, CHANGELOG_ITEM, COMMENT, THREAD = range(6)
COMMITS, DOCS, COMMENTS, THREADS = "commits", "docs", "comments", "threads"

_PROSE = re.compile(
    r"\.(?:md[cx]?|markdown|mdown|mkd|[qr]md|cursorrules|rst|adoc|asciidoc|(?<!cmakelists\.)txt|text)$"
    r"|(?:^|/)(?:readme|change(?:s|log)|news|history|release[-_]?notes|todo|faq|install|hacking|contributing"
    r"|design|architecture|known[-_]bugs)(?:\.\d+)?$",
    re.I,
)
_CODE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|[ch](?:pp|xx|c|h)?|mm?|cs|rb|rake|php|kts?|swift|(?:ba|z)?sh|lua|tf|hcl"
    r"|ya?ml|toml|sql|p[lm]|scala|dart|zig|exs?|erl|hs|ml|clj|jl|r|nix|proto|s?css|groovy|gradle|cmake|mk|ps1)$"
    r"|(?:^|/)(?:makefile(?:\.am)?|dockerfile|cmakelists\.txt|gemfile|rakefile)$",
    re.I,
)


class SourceKind(NamedTuple):
    # The name for --in, which is also that of its module in this package, and the `type` of its results.
    name: str
    type: str
    kinds: tuple[int, ...]
    # For a source in tracked files: which paths it reads. Its module has `documents_of(path, content)`.
    reads: Callable[[str], object] | None = None
    # A factor for its scores in a search that does not ask why.
    weight: float = 1.0


SOURCES = {
    row.name: row
    for row in (
        SourceKind(COMMITS, "commit", (COMMIT,)),
        SourceKind(DOCS, "doc", (SECTION, CHANGELOG_ITEM), reads=_PROSE.search),
        SourceKind(COMMENTS, "comment", (COMMENT,), reads=_CODE.search, weight=0.9),
        SourceKind(THREADS, "thread", (THREAD,)),
    )
}
SOURCE_OF_KIND = {SILENT: SOURCES[COMMITS]} | {kind: row for row in SOURCES.values() for kind in row.kinds}


def source_reading(path: str, chosen: Sequence[str] = ()) -> SourceKind | None:
    """A file of another kind is a document if one of the `chosen` pathspecs spells out its name or ending."""
    if found := next((row for row in SOURCES.values() if row.reads and row.reads(path)), None):
        return found
    ending = re.split(r"/|(?=\.)", path)[-1].lower() if chosen else ""
    return SOURCES[DOCS] if any(spec.lower().endswith(ending) for spec in chosen) else None
