"""Prompt lookup: guesses a reply's next tokens from the prompt, which a chain mostly quotes."""

from igfd.models.engine.trie import Tokens

LONGEST_MATCH = 4
GUESSES_PER_MATCHED_TOKEN = 3  # a wrong guess stays in the cache, so a weak match gets few


def guess(sequence: Tokens, limit: int) -> Tokens:
    """What followed when the sequence's last few tokens last occurred."""
    if limit < 1:
        return ()
    text = "".join(map(chr, sequence))  # for str's fast search
    for length in range(LONGEST_MATCH, 0, -1):
        if (start := text.rfind(text[-length:], 0, -1)) >= 0:
            return sequence[start + length :][: min(limit, GUESSES_PER_MATCHED_TOKEN * length)]
    return ()
