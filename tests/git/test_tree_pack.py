"""Trees that are written as one pack are those that git would write."""

import pytest

from git_kyb.git.objects import FILE_MODE, FOLDER_MODE, Node
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.tree_pack import TreePack
from tests.support import Repo


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_git_reads_them_and_agrees_on_their_ids(tmp_path, algorithm):
    repo = Repo.create(tmp_path / "packed", f"--object-format={algorithm}")
    repository = repo.memory.repository
    objects, pack = PlumbingObjects(repository), TreePack(repository)
    file = Node(FILE_MODE, objects.write_blobs([b"text"])[0])
    inner = {f"{number}.md": file for number in range(500)}
    folder = Node(FOLDER_MODE, pack.write_tree(inner))
    outer = {"a": folder, "a.md": file, "a0": file, "é": file, "\udcff": file, "same": folder}
    top = pack.write_tree(outer)
    assert pack.write_tree(inner) == folder.id
    pack.save()
    assert (objects.read_tree(top), objects.read_tree(folder.id)) == (outer, inner)
    assert objects.write_tree(outer) == top
    repo.git("fsck", "--strict")
