"""The pages of the manual, as text for a terminal."""

import os
import re

from git_kyb.shipped import shipped_folder, shipped_text

_CODE_OR_LINK = re.compile(r"(?ms)^```.*?^```|(!?)\[([^\[\]]+)\]\((?:([\w-]+)\.md)?([^()\s]*)\)")


def page_names() -> list[str]:
    files = sorted(os.listdir(shipped_folder("manual")))
    return sorted((name[:-3] for name in files if name.endswith(".md")), key=lambda name: name != "tutorial")


def title_of(name: str) -> str:
    return shipped_text("manual", f"{name}.md").partition("\n")[0].lstrip("# ")


def page_text(name: str) -> str:
    """The page, in which a link to another page is the name to give to `git kyb help`."""

    def readable(found: re.Match[str]) -> str:
        is_picture, words, page, rest = found.groups()
        if words is None:
            return found[0]
        if page:
            return words if page == name else f"{words} [guide: {page}]"
        return f"{words} <{rest}>" if "://" in rest else "" if is_picture else words

    return _CODE_OR_LINK.sub(readable, shipped_text("manual", f"{name}.md"))
