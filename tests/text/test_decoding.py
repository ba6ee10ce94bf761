import pytest

from git_kyb.text.decoding import as_text
from git_kyb.text.plain import legible


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "a", "£5", "café.py", "Zoë’s “fix” costs 10 €\n"])
def test_text_is_read_however_it_was_saved(text, encoding):
    assert as_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text", ["✅ ok", "🚀🚀", "Fix the Ã© in names", "\x1b[31mred\x1b[0m → →", "Кэш", "#\0 Stray NUL"]
)
def test_valid_utf_8_is_never_taken_for_anything_else(text):
    assert as_text(text.encode()) == text


def test_a_stray_byte_spoils_nothing_around_it_and_reads_the_same_in_a_file_name():
    name = "Кэш/caf".encode() + b"\xe9\x81"
    assert as_text(name) == legible(name.decode(errors="surrogateescape")) == "Кэш/café\ufffd"
