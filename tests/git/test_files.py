import os

import pytest

from git_kyb.git.files import rewrite_file
from git_kyb.text.decoding import decode_for_editing, encode_like


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_an_edited_file_keeps_its_encoding_mark_and_line_ends(encoding):
    before = "\ufeffCafé\r\n".encode(encoding)
    assert encode_like(before, decode_for_editing(before) + "Zoë") == before + "Zoë".encode(encoding)


def test_bytes_that_are_not_utf8_are_refused_or_kept_as_they_are():
    latin = "Café".encode("latin-1")
    assert decode_for_editing(latin) is None
    assert encode_like(latin, decode_for_editing(latin, keep_stray_bytes=True) + "!") == latin + b"!"
    assert decode_for_editing(b"a\0b", keep_stray_bytes=True) is None


def test_a_rewritten_file_keeps_its_permissions_whatever_the_umask(tmp_path):
    file = tmp_path / "file"
    umask = os.umask(0o022)
    try:
        rewrite_file(str(file), b"new", 0o600)
        assert file.stat().st_mode & 0o777 == 0o600
        file.chmod(0o664)
        rewrite_file(str(file), b"again", 0o600)
    finally:
        os.umask(umask)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"again", 0o664)
