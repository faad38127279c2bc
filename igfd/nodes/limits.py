"""What one call's settings may raise. A server passes them on from its callers, so they must not hold it for long."""

import math

from igfd.settings import Settings
from igfd.state import State, settings_of

LIMITS = {"samples": 16, "resamples": 16, "clusters": 8, "entities": 5, "replacements": 3, "max_tokens": 8192}
MAX_SCORED_SENTENCES = 300
MAX_DECOMPOSED_SENTENCES = 32  # Each is a request to the reader.
MAX_CONTEXT_TOKENS = 32_000


def check_limits(state: State) -> None:
    """A call may always have what the graph's own settings give it."""
    asked = settings_of(state)
    own = asked.changed(state.get("overridden", {}))
    sentences, characters = len(state["sentences"]), sum(len(each.page_content) for each in state["sources"])

    def work(settings: Settings) -> dict[str, float]:
        scored, context = min(settings.shortlist or math.inf, sentences), settings.context_tokens
        return {name: getattr(settings, name) or 0 for name in LIMITS} | {
            "shortlist": scored,
            "decompose_sentences": scored * settings.decompose_sentences,
            "context_tokens": 0 if context == "auto" else min(math.inf if context is None else context, characters / 4),
        }

    limits = LIMITS | {
        "shortlist": MAX_SCORED_SENTENCES,
        "decompose_sentences": MAX_DECOMPOSED_SENTENCES,
        "context_tokens": MAX_CONTEXT_TOKENS,
    }
    allowed = work(own)
    for name, amount in work(asked).items():
        if amount > (limit := max(limits[name], allowed[name])):
            raise ValueError(
                f"With {name}={getattr(asked, name)!r}, this call would need {amount:,.0f}, and one call's settings "
                f"may ask for {limit:,.0f}. Give the setting to create_graph instead."
            )
