import pytest

from igfd.documents.numbering import numeral


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("upperRoman", ["I", "XII", "XXIX"]),
        ("lowerLetter", ["a", "l", "cc"]),
        ("decimalZero", ["01", "12", "29"]),
        ("ordinal", ["1st", "12th", "29th"]),
        ("ordinalText", ["First", "Twelfth", "29"]),
        ("japaneseCounting", ["一", "十二", "二十九"]),
        ("hebrew1", ["1", "12", "29"]),
    ],
)
def test_numbers_are_written_in_word_s_styles(style, expected):
    assert [numeral(number, style) for number in (1, 12, 29)] == expected
