import pytest

from harness.errors import HarnessError
from harness.tabular.readers.content import decode_text

ASCII_ROWS = "".join(f"{index},abc,{index / 8}\n" for index in range(20_000))


@pytest.mark.parametrize("cell", ["€431.99", "José", "£5", "Ørsted", "東京"])
@pytest.mark.parametrize("prefix", ["a,b\n", ASCII_ROWS], ids=["early", "late"])
def test_valid_utf_8_is_never_read_as_legacy_encoding(prefix, cell):
    text, diagnostics = f"{prefix}1,{cell}\n", []
    assert (decode_text(text.encode(), None, diagnostics), diagnostics) == (text, [])


@pytest.mark.parametrize(
    ("cell", "encoding"),
    [("Zürich", "cp1252"), ("£4.50", "cp1252"), ("Москва", "cp1251"), ("Zürich", "utf-16-le")],
)
def test_other_encodings_are_detected(cell, encoding):
    text = "id,name\n" + "".join(f"{index},{cell}\n" for index in range(30))
    assert decode_text(text.encode(encoding), None, []) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "UTF8"])
def test_named_encoding_drops_byte_order_mark(encoding):
    assert decode_text("é".encode("utf-8-sig"), encoding, []) == "é"


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-8", "Cannot decode"), ("hex", "Unknown"), ("no", "Unknown")]
)
def test_wrong_encoding_is_rejected(encoding, cause):
    with pytest.raises(HarnessError, match=cause):
        decode_text(b"\xe9", encoding, [])
