"""What a file is for, judged by its path or its first lines."""

import re

_NOT_OURS = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed|s)?|third[-_]?party|3rd[-_]?party|node_modules|bower_components|site-packages"
    r"|_build|generated|licen[cs]es|test[-_]?data|tests?/data|(?:__)?fixtures(?:__)?|(?:__)?snapshots(?:__)?"
    r"|corpus|issue_template)/|^(?:deps|external|extern|dist|pods)/|^entries/[0-9a-f]{2}/",
    re.I,
)
# Made by a tool, or changed by every commit for the record.
_BOOKKEEPING = re.compile(
    r"\.(?:pot?|svg|snap|lockb?|min\.\w+|pb\.go|map)$|[-.]lock\.\w+$|(?:^|/)(?:go\.sum|\.\w+ignore|\.mailmap"
    r"|(?:change(?:s|log)|news|history|release[-_]?notes|todo|authors|thanks|known[-_]bugs)(?:\.(?:md|rst|txt))?)$",
    re.I,
)
_PROSE = re.compile(r"\.(?:md|mdx|markdown|rst|adoc|txt|\d)$|(?:^|/)readme$", re.I)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|go\.mod|Cargo\.toml"
    r"|[\w.-]*requirements[\w./-]*\.(?:txt|in)|environment\.ya?ml|Gemfile|\w+\.gemspec|pom\.xml|mix\.exs"
    r"|build\.gradle(?:\.kts)?|libs\.versions\.toml|[\w.]+\.csproj|pubspec\.yaml|Package\.swift|Podfile"
    r"|vcpkg\.json|CMakeLists\.txt|(?:docker-)?compose[\w.]*\.ya?ml)$"
)
_TEST = re.compile(
    r"(?:^|/)(?:(?:__)?(?:tests?|specs?|e2e|playground)(?:__)?/|test[-_]|conftest)|[._-](?:tests?|spec)[.-]|Tests?\.\w+$"
)
_GENERATED = re.compile(
    r"@generated|\b(?:auto-?|automatically |code )generated\b.{0,200}\b(?:do not|don't) (?:edit|modify)"
    r"|\b(?:file|document) (?:is|was|has been) (?:auto-?|automatically )?generated"
    r"|\bdo not (?:edit|modify)\b.{0,200}generated",
    re.I | re.S,
)


def says_it_is_generated(text: str) -> bool:
    return bool(_GENERATED.search(text[:1200]))


def is_ours(path: str) -> bool:
    """False in the usual folders of vendored code, generated files and test data."""
    return not _NOT_OURS.search(path)


def is_written(path: str) -> bool:
    """Whether someone in the project chose what it says."""
    return is_ours(path) and not _BOOKKEEPING.search(path)


def is_written_code(path: str) -> bool:
    """Whether it is the project's own code or settings."""
    return is_written(path) and (is_manifest(path) or not _PROSE.search(path))


def is_product(path: str) -> bool:
    return is_written_code(path) and not _TEST.search(path)


def is_manifest(path: str) -> bool:
    """Whether it lists what the project depends on."""
    return bool(_MANIFEST.search(path))
