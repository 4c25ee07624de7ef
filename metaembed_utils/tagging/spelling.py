"""What FLORS reads from a word's spelling: its suffixes and its shape."""

ENDINGS = ("ing", "ed", "ly", "ion", "ity", "est", "er", "al", "y")
LONGEST_SUFFIX = 40  # all the suffixes of a token take memory by the square of its length


def suffixes(word: str) -> list[str]:
    tail = word.lower()[-LONGEST_SUFFIX:]
    return [tail[start:] for start in range(len(tail))]


def word_shape(word: str, first: bool) -> str:
    """Case, first in the sentence, digit, hyphen and common ending, as one label such as "Title-first-ing"."""
    marks = {"first": first, "digit": any(map(str.isdigit, word)), "hyphen": "-" in word}
    parts = [_case(word), *(mark for mark, present in marks.items() if present)]
    if ending := _ending(word):
        parts.append(ending)
    return "-".join(parts)


def _case(word: str) -> str:
    if word.isupper():
        return "UPPER"
    if word.islower():
        return "lower"
    if word.lower() == word.upper():
        return "none"
    return "Title" if word[0].isupper() else "miXed"


def _ending(word: str) -> str:
    """The original FLORS's rule, which gives no ending to "is", "class", "red" or "king"."""
    lower = word.lower()
    if len(word) >= 3 and lower.endswith("s"):
        return "" if lower.endswith(("ss", "is", "us")) else "s"
    is_code = any(map(str.isdigit, word)) and word != lower  # such as "MP3player"
    if len(word) < 5 or "-" in word or is_code:
        return ""
    return next((ending for ending in ENDINGS if lower.endswith(ending)), "")
