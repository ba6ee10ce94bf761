import json
import sys

import pytest

from git_kyb.ops.setup.installer import command_to_add


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    (tmp_path / "git_kyb-1.dist-info").mkdir()
    (tmp_path / "git_kyb-1.dist-info/METADATA").write_text("Name: git-kyb\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "/my tools/python")
    return tmp_path


def test_pip_is_run_by_this_python_and_uv_stands_in_for_it(prefix, monkeypatch):
    assert command_to_add("hnswlib") == "'/my tools/python' -m pip install hnswlib"
    monkeypatch.setitem(sys.modules, "pip", None)
    assert command_to_add("hnswlib") == "uv pip install --python '/my tools/python' hnswlib"


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "file:///usr/%62in"}, "/usr/bin"),
        ({"url": "https://example.com/kyb.whl"}, "https://example.com/kyb.whl"),
        (
            {"url": "ssh://example.com/kyb", "vcs_info": {"requested_revision": "v1"}},
            "git+ssh://example.com/kyb@v1",
        ),
    ],
)
def test_a_uv_tool_is_installed_again_from_where_it_came(prefix, origin, source):
    (prefix / "uv-receipt.toml").touch()
    (prefix / "git_kyb-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    assert command_to_add("hnswlib") == f"uv tool install --with hnswlib {source}"
