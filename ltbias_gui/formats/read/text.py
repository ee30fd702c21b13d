from ltbias_gui.formats.read.syntax import MAX_BYTES, parse_json
from ltbias_gui.text.decoding import decode, unify_lines

__all__ = ["MAX_BYTES", "decode_text", "parse_json"]


def decode_text(content: bytes, source: str) -> str:
    return unify_lines(decode(content, source).text)
