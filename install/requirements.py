"""Prints requirements from pyproject.toml, one a line, for `pip install -r`."""

import argparse
import re
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def lowest(requirement: str) -> str:
    versions, semicolon, marker = requirement.partition(";")
    return versions.replace(">=", "==") + semicolon + marker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extra", help="those of this extra, in place of the dependencies")
    parser.add_argument("--except-extra", help="leave out the packages that this extra names")
    parser.add_argument("--lowest", action="store_true", help="pin each to its lowest declared version")
    asked = parser.parse_args()
    extras = PROJECT["optional-dependencies"]
    left_out = {*map(name_of, extras[asked.except_extra])} if asked.except_extra else set()
    for requirement in extras[asked.extra] if asked.extra else PROJECT["dependencies"]:
        if name_of(requirement) not in left_out:
            print(lowest(requirement) if asked.lowest else requirement)


if __name__ == "__main__":
    main()
