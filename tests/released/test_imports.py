"""What a release has imported is known again by today's program."""

from tests.exchange.sources import SOURCES, saved
from tests.released.program import CHECKOUT

MORE = {
    "rows": {"a.csv": "title,body\nFix login,for the web\nFix login,for phones\n"},
    "lines without keys": {"a.jsonl": '{"title": "Fix logout", "body": "for phones"}\n'},
    "permalink": {"a.md": "---\npermalink: /a/\n---\nfor phones\n"},
}


def test_a_source_that_a_release_imported_is_updated_and_not_doubled(released):
    clone = released.create("project")
    sources = {name: files for name, (_, files) in SOURCES.items()} | MORE
    folders = {name: (released.folder, clone.path)[number % 2] / name for number, name in enumerate(sources)}
    paths = {name: saved(folders[name], files) for name, files in sources.items()}
    for path in paths.values():
        clone.kyb(f"import '{path}'")

    released.install(CHECKOUT)
    for name, files in MORE.items():
        changed = {file: text.replace("phones", "phones and tablets") for file, text in files.items()}
        assert not clone.kyb(f"import '{paths[name]}'")["changed"], name
        saved(folders[name], changed)
    for name, path in paths.items():
        done = clone.kyb(f"import '{path}'")
        assert (done["created"], done["updated"], done["skipped"]) == (0, name in MORE, []), name
