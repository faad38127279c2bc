"""Chooses the form of the answer: a voted phrase, cited prose, an overview, or none for small talk."""

from igfd.models.cached_replies import cached_replies
from igfd.models.reader import Request
from igfd.prompts.forms import evident_form, form_prompt, parse_form
from igfd.roles import Models
from igfd.state import State, Update, settings_of, spent


def classify(state: State, models: Models) -> Update:
    settings, question = settings_of(state), state["asked"]
    form = evident_form(question)
    if form != "small_talk" and settings.answer_style != "auto":
        return {"form": "phrase" if settings.answer_style == "short" else "overview" if form == "overview" else "prose"}
    if form:
        return {"form": form}
    request = Request(seed=settings.seed, enough_tokens=8, until=r"\A\W*(?:fact|explanation|summary|chat)")
    [reply], usage = cached_replies([form_prompt(question)], request, models.reader, models.cache)
    return {"form": parse_form(reply, question)} | spent("classify", usage)
