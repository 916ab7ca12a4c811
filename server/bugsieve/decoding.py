"""Files that people saved, as text."""

from bugsieve.errors import InputError


def to_text(data: bytes) -> str:
    """UTF-8, UTF-16 with its mark, or Windows-1252."""
    from charset_normalizer import from_bytes

    best = from_bytes(
        data, threshold=100, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if best is None:
        raise InputError("the text is not UTF-8, UTF-16 or Windows-1252")
    return str(best)
