"""Files that people saved, as text."""


def to_text(data: bytes) -> str:
    """By its byte order mark if it has one, or else the first encoding that fits."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
