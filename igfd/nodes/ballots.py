"""Groups answers by what they mean, and counts them (Eq. 17)."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from igfd.records import Vote

IDLE_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)|(?<=\b[^\W\d]\.) (?=[^\W\d]\.)")  # of thousands, or of initials
# Punctuation that changes the answer: 1.5, 3/4, .22, -3, -$5, O-, A*, C#, 5%.
MEANINGFUL = re.compile(r"((?<=\d)[-.,:/](?=\d)|(?<!\w)[-.](?=[$£€¥]?\.?\d)|(?<=\w)[-*](?!\S)|[#%])")
POWER = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹⁻]+")  # which normalising would turn into more digits
ARTICLE = re.compile(r"^(?:the|an?) (?=\w)")
# A verdict is set off from its conditions, which tells "No, never" from "No more than 30 days".
VERDICT = re.compile(
    r"\W*(?:(yes|ja|oui|sí|sì|sim|да|tak|evet|是的?|はい|نعم|हाँ)|(no|nein|non|não|nee|нет|nie|hayır|不是?|否|いいえ|لا|नहीं))"
    r"(?:\W*$|[,;:!，、،]|\. (?!(?<=no\. )\d)| [-–—(]|(?= (?:but|if|unless|provided|except|only|with)\b))",
    re.IGNORECASE,
)
NUMBER = re.compile(r"(?<![\w.])(-?)[$£€¥]?(\d+(?:\.\d+)?)(?![.:/-]?\d)(?: ?(thousand|million|billion|bn|trillion)\b)?")
EXPONENTS = {"": 0, "thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SPELLINGS = {
    **{word: str(value) for value, word in enumerate(NUMBER_WORDS.split())},
    **{word: str(10 * value) for value, word in enumerate(TENS.split(), start=2)},
    **{"percent": "%", "dollars": "$", "usd": "$", "pounds": "£", "gbp": "£", "euros": "€", "eur": "€"},
}
FILLERS = frozenset({"a", "an", "the", "in", "on", "at", "of", "per", "about", "approximately", "around", "is", "it"})
BOUNDS = frozenset({"not", "no", "over", "under", "than", "least", "most", "up", "before", "after", "except"})
QUALIFIERS = BOUNDS | {"busines", "working"}  # A word beside a number has lost its last "s".
VERSION = re.compile(r"(?!about|approx|around)(?:[^\W\d]+ |§ ?)(\d+(?:\.\d+)+)", re.IGNORECASE)


def vote_key(answer: str) -> str:
    """Equal for two spellings of one answer."""
    text = unicodedata.normalize("NFKC", POWER.sub(r"^\g<0>", answer)).casefold().replace("−", "-").replace("–", "-")
    pieces = MEANINGFUL.split(IDLE_SEPARATOR.sub("", text))
    pieces[::2] = ("".join(map(_without_punctuation, piece)) for piece in pieces[::2])
    return ARTICLE.sub("", " ".join("".join(pieces).split())) or text


def _without_punctuation(character: str) -> str:
    if not unicodedata.category(character).startswith("P"):
        return character
    return "" if character in ".'’" else " "


def verdict_of(answer: str) -> bool | None:
    return bool(match[1]) if (match := VERDICT.match(answer)) else None


def means_the_same(one: str | None, other: str | None) -> bool:
    """For example "Yes" and "Yes, if…", "$1.5 million" and "1,500,000 dollars", or "30" and "thirty days" do."""
    if one is None or other is None:
        return one is other
    if verdict_of(one) is not None or verdict_of(other) is not None:
        return verdict_of(one) == verdict_of(other)
    if (version := VERSION.fullmatch(one)) and (its := VERSION.fullmatch(other)) and version[1] != its[1]:
        return False  # Python 3.1 is not 3.10.
    (numbers, words), (other_numbers, other_words) = _parts(one), _parts(other)
    if len(numbers) != len(other_numbers) or not all(map(_agree, numbers, other_numbers)):
        return False
    if len(numbers) != 1:
        return words == other_words
    # A figure may come with or without its unit, but not with another one.
    shorter, longer = sorted((set(words), set(other_words)), key=len)
    extra = longer - shorter
    return shorter <= longer and not extra & QUALIFIERS and all(word.isalpha() or len(word) == 1 for word in extra)


def _parts(answer: str) -> tuple[list[Decimal], list[str]]:
    spelled = [SPELLINGS.get(word, word) for word in vote_key(answer).split()]
    # "thirty (30)" is one number.
    text = re.sub(r"\b(\d+) \1\b", r"\1", " ".join(spelled))
    numbers = [Decimal(sign + digits).scaleb(EXPONENTS[scale]) for sign, digits, scale in NUMBER.findall(text)]
    rest = NUMBER.sub(lambda match: " " + "".join(re.findall("[$£€¥]", match[0])) + " ", text).split()
    words = [word.removesuffix("s") if numbers and len(word) > 3 else word for word in rest if word not in FILLERS]
    return numbers, words if words or numbers else rest


def _agree(one: Decimal, other: Decimal) -> bool:
    """Whether they are equal, or one is the other rounded to three digits or more. Section 2.1 is not section 2.12."""
    coarse, fine = sorted((one, other), key=lambda number: -int(number.as_tuple().exponent))
    _, digits, exponent = coarse.as_tuple()
    return coarse == fine or (
        len(digits) >= 3 and exponent != 0 and 2 * abs(coarse - fine) <= Decimal(1).scaleb(int(exponent))
    )


def groups_of(ballots: Sequence[str | None]) -> list[list[int]]:
    """The places of the ballots that all mean the same, for each meaning in the order of its first ballot."""
    groups: list[list[int]] = []
    for place, ballot in enumerate(ballots):
        alike = (group for group in groups if all(means_the_same(ballot, each) for each in {ballots[i] for i in group}))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(place)
    return groups


def _spelling(ballots: Sequence[str | None]) -> str | None:
    """The commonest. A verdict keeps its conditions if a third of its chains gave some."""
    answers = [ballot for ballot in ballots if ballot is not None]
    qualified = [each for each in answers if (match := VERDICT.match(each)) and each[match.end() :].strip()]
    answers = qualified if 3 * len(qualified) >= len(answers) else answers
    counts = Counter(map(vote_key, answers))
    return max(answers, key=lambda answer: counts[vote_key(answer)], default=None)


def _vote(ballots: Sequence[str | None], group: Sequence[int]) -> Vote:
    return Vote(answer=_spelling([ballots[place] for place in group]), count=len(group))


def count_votes(ballots: Sequence[str | None]) -> list[Vote]:
    """Most first, and among equals the earliest."""
    return sorted((_vote(ballots, group) for group in groups_of(ballots)), key=lambda vote: -vote["count"])


def weigh_votes(ballots: Sequence[str | None], weights: Sequence[float]) -> list[Vote]:
    """Heaviest first. A tie goes to the most ballots."""
    groups = groups_of(ballots)
    votes = [_vote(ballots, group) for group in groups]
    for vote, group in zip(votes, groups, strict=True):
        vote["weight"] = round(sum(weights[place] for place in group), 12)
    return sorted(votes, key=lambda vote: (-vote["weight"], -vote["count"]))
