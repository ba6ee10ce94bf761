import pytest

from git_kyb.errors import KybError
from git_kyb.git.objects import FILE_MODE, Node
from git_kyb.git.objects_libgit2 import open_with_libgit2
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.trees import TreeView


@pytest.fixture(params=[open_with_libgit2, PlumbingObjects])
def objects(request, memory):
    return request.param(memory.repository)


@pytest.mark.parametrize("copies", [0, 1, 30])
def test_blobs_come_back_byte_for_byte(objects, copies):
    contents = [b"", b"a\r\n", b"\0\xff\n\n", b"a\r\n"] * copies
    assert objects.read_blobs(objects.write_blobs(contents)) == contents


def test_a_missing_blob_is_a_clear_error(objects):
    with pytest.raises(KybError, match="missing"):
        objects.read_blobs(["1" * 40])


def test_trees_are_the_ones_that_git_makes(repo, objects):
    paths = ["a.md", "a/b.md", "a-b", "é/tab\t.md", "caf\udce9"]
    node = Node(FILE_MODE, *objects.write_blobs([b"x"]))
    tree = TreeView(objects, None).write(dict.fromkeys(paths, node))
    repo.git("read-tree", tree)
    assert repo.git("write-tree") == tree
    assert [TreeView(objects, tree).file(path) for path in paths] == [node] * len(paths)


def test_a_folder_goes_with_its_last_file(objects):
    node = Node(FILE_MODE, *objects.write_blobs([b"x"]))
    tree = TreeView(objects, None).write({"a/b/c": node, "d": node})
    assert objects.read_tree(TreeView(objects, tree).write({"a/b/c": None})) == {"d": node}
