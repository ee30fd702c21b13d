import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.text.decoding import LEGACY_ENCODINGS, decode

LISTS = [
    ("cp1252", "café\nsmirk\nozone"),
    ("cp1252", "couldn’t help but\nsmirk"),
    ("cp1252", "“shivers down”\n—\n…"),
    ("cp1252", "word;bias\ncafé;-2,5\n"),
    ("cp1252", "flüsterte\nlächelte\nGänsehaut"),
    ("cp1252", "lèvres\nétincelle\nun sourire espiègle"),
    ("cp1252", "escalofrío\nsusurró\nsonrisa pícara"),
    ("cp1252", "coração\nsussurrou\nnão pôde evitar"),
    ("cp1252", "hjärtat\nlog snett\nrysning på ryggen"),
    ("cp1250", "szepnęła\ndreszcz przebiegł po plecach"),
    ("cp1250", "zašeptala\nmráz po zádech\núsměv"),
    ("cp1251", "ухмылка\nозон"),
    ("cp1253", "ψιθύρισε\nχαμόγελο"),
    ("cp1254", "fısıldadı\ngülümsedi\nürperiş"),
    ("gb18030", "一丝\n不易察觉\n仿佛\n指节泛白"),
    ("big5hkscs", "深吸一口氣\n不易察覺\n彷彿"),
    ("cp932", "囁いた\n息を呑む\n微笑んだ"),
    ("cp949", "속삭였다\n미소\n전율"),
]


@pytest.mark.parametrize(("encoding", "text"), LISTS)
def test_a_legacy_encoding_is_read_and_named(encoding, text):
    decoded = decode(text.encode(encoding), "list.txt")
    assert decoded.text == text
    assert decoded.notice == f"list.txt was read as {LEGACY_ENCODINGS[decoded.encoding]}."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_without_a_word(encoding):
    for text in ["", "smirk", "é", "—", "丝", *(text for _, text in LISTS)]:
        decoded = decode(text.encode(encoding), "x")
        assert (decoded.text, decoded.notice) == (text, "")


def test_an_accent_at_the_end_of_a_long_file_is_seen():
    text = "smirk\n" * 100_000 + "café"
    assert decode(text.encode(), "x").text == text


def test_the_user_can_name_the_encoding():
    decoded = decode("širdis".encode("cp1257"), "x", "Windows-1257")
    assert (decoded.text, decoded.encoding, decoded.notice) == ("širdis", "cp1257", "")


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (b"PK\x03\x04...", None, "spreadsheet"),
        (bytes(range(256)), None, "not a text file"),
        ("smirk".encode("utf-16")[:-1], None, "cut short|not a text file"),
        (b"caf\xe9 noir", "utf-8", "utf-8 at byte 3"),
        (b"smirk", "klingon", "no text encoding"),
        (b"smirk", "base64", "no text encoding"),
    ],
)
def test_what_cannot_be_read_is_refused(content, encoding, cause):
    with pytest.raises(LtbiasError, match=cause):
        decode(content, "x", encoding)
