"""Every file that a user brings is decoded by `files.decode`."""

import pytest

from boundcalc import BoundcalcError
from boundcalc.files import decode


@pytest.fixture(autouse=True, params=[None, "utf-16le", "koi8-r"])
def detector(request, monkeypatch):
    """bs4 without chardet or charset-normalizer, and with one that guesses wrong."""
    guess = request.param
    monkeypatch.setattr("bs4.dammit._chardet_dammit", lambda _: guess)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    assert decode("f", "\ufeffγ ≤ 1\r\n".encode(encoding)) == "γ ≤ 1\n"


@pytest.mark.parametrize(("text", "encoding"), [("γ/√n", "utf-8"), ("Größe – 5 €", "cp1252")])
def test_text_without_a_mark(text, encoding):
    assert decode("f", text.encode(encoding)) == text


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_is_text(data):
    assert decode("f", data) == ""


@pytest.mark.parametrize("data", [b"\0\1\2\3", bytes(range(256)), "陽性。".encode("shift-jis")])
def test_other_bytes_are_refused(data):
    with pytest.raises(BoundcalcError, match="f is not a text file"):
        decode("f", data)
