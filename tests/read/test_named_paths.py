"""Paths as people write them in prompts."""

import pytest

import git_kyb
from tests.support import keys

ANCHORED = [
    "app/[id]/page.tsx",
    "app/(shop)/[...slug]/page.tsx",
    "app/@modal/[[...all]]/page.tsx",
    "page.tsx",
    "routes/+page.svelte",
    "lib/page.svelte",
    "routes/posts.$id.tsx",
    "lib/id.tsx",
    "docs/release notes, old.md",
    "src/invoice.py",
    "文档/设计.md",
    "app/(admin)",
    "Makefile",
    "src/c++/a-b.h",
    ".env.example",
]
OTHERS = ["app/help/page.tsx", "other/+page.svelte", "src/old invoice.py"]
SENTENCES = [
    "{}",
    "Tidy @{}, please",
    "Tidy (see {}).",
    "Tidy `{}`?",
    'Tidy "./{}"...',
    "Tidy {}:12:3!",
    "Tidy [it]({}#L4-L9)",
    "Tidy /home/ann/code/{}'s top",
    "- **{}**",
    "まず{}を整理してください",
    "请先整理（{}）里的代码。",
    "ช่วยแก้{}ให้หน่อย",
    "먼저 {}를 정리해줘",
]


@pytest.mark.slow
def test_a_path_is_found_in_any_sentence_and_no_other(repo, memory):
    repo.commit(files={path + "/a.tsx" * path.endswith(")"): "x\n" for path in ANCHORED + OTHERS})
    rules = [
        {"key": f"k{at}", "title": f"Zz{at}", "kind": "constraint", "anchors": [path]}
        for at, path in enumerate(ANCHORED)
    ]
    git_kyb.write_entries(memory, rules)

    def named(prompt):
        return [ANCHORED[int(key[1:])] for key in keys(git_kyb.recall(memory, prompt, quick=True).entries)]

    repo.git("config", "kyb.sources", "false")
    for path in ANCHORED:
        for sentence in SENTENCES if path != "Makefile" else ["Tidy the {}.", "まず{}を整理"]:
            assert named(sentence.format(path)) == [path], sentence
        assert keys(git_kyb.recall(memory, files=[path]).entries) == [f"k{ANCHORED.index(path)}"]
    for text in (r"app\[id]\page.tsx", r"app/\[id\]/page.tsx", "app/%5Bid%5D/page.tsx", "[id]/page.tsx"):
        assert named(f"Tidy {text}") == ["app/[id]/page.tsx"]
    for text in (*OTHERS, "src/invoice.pyc", "src/invoice.py.bak", "lib/invoice.py", "my-invoice.py"):
        assert named(f"Tidy {text} and lib/id.tsx") == ["lib/id.tsx"], text


def test_a_moved_file_is_found_by_its_new_name(repo, memory):
    repo.commit(files={"old.py": "def total():\n    return 1\n"})
    git_kyb.add(memory, "Numbering has no gaps", key="gaps", anchors=["old.py"])
    repo.git("mv", "old.py", "new.py")
    repo.commit()
    assert keys(git_kyb.recall(memory, "Tidy new.py").entries) == ["gaps"]
