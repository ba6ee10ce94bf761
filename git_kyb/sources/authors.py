"""The names of commits' authors as the mailmap gives them now, whenever the commits were indexed."""

import os
from functools import cached_property

from git_kyb.entry.keys import digest
from git_kyb.git.files import read_text
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.repository import Repository
from git_kyb.sources.document import Document, masked
from git_kyb.text.decoding import as_text

_LARGEST_MAILMAP, _MOST_KEPT = 1 << 20, 10_000
# By the mailmap's stamp and the author as the commit has it. The warm process asks git only once for each.
_NAMES: dict[tuple[str, str], str] = {}


class Mailmap:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def stamp(self) -> str:
        """Changes when any of the places does from which git reads the mailmap."""
        repository, top = self._repository, self._repository.work_tree
        named = os.path.expanduser(repository.config.get("mailmap.file") or "")
        paths = [os.path.join(top or repository.git_dir, name) for name in (".mailmap", named)]
        texts = [read_text(path, _LARGEST_MAILMAP) for path in paths if os.path.isfile(path)]
        if blob := repository.config.get("mailmap.blob") or ("" if top else "HEAD:.mailmap"):
            asked = ("rev-parse", "-q", "--verify", "--end-of-options", blob)
            texts.append(repository.git(*asked, check=False, environment=OFFLINE).text)
        return digest(ascii(texts), 8)

    def author(self, commit: Document) -> str:
        if commit.mailmap == self.stamp:
            return commit.author
        if (name := _NAMES.get(key := (self.stamp, commit.identity))) is None:
            asked = ("log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%aN", commit.id, "--")
            done = self._repository.git(*asked, check=False, environment=OFFLINE)
            if len(_NAMES) > _MOST_KEPT:
                _NAMES.clear()
            name = _NAMES[key] = masked(as_text(done.output).strip()) or commit.author
        return name
