"""Text cut to fit a figure."""


def shortened(text: object, width: int) -> str:
    """At most `width` characters. Unlike textwrap.shorten, it keeps the start of one long word, such as a URL."""
    whole = str(text)
    return whole if len(whole) <= width else whole[: width - 1].rstrip() + "…"
