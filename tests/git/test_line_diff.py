import random
import subprocess

import pytest

from git_kyb.git.line_diff import unified_diff


def test_a_change_reads_as_a_unified_diff():
    assert unified_diff("a\nb\n", "a\nc", "old", "new") == "--- old\n+++ new\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
    assert unified_diff("", "a\0é\n", "old", "new") == "--- old\n+++ new\n@@ -0,0 +1 @@\n+a\0é\n"
    assert unified_diff("a\r\n", "a", "old", "new") == ""


@pytest.mark.parametrize("seed", range(5))
def test_git_turns_the_old_text_into_the_new_with_it(tmp_path, seed):
    chance = random.Random(seed)
    old, new = ("".join(f"{chance.choice('abc@-+ ')}\n" for _ in range(2000)) for _ in range(2))
    (tmp_path / "text").write_text(old)
    patch = unified_diff(old, new, "a/text", "b/text")
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "text").read_text() == new
