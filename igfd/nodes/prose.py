"""Has the reader write prose, cites each claim, and drops those that the material does not support."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from uuid import uuid4

from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message
from langgraph.types import Overwrite

from igfd.models.reader import Request
from igfd.nodes.citing import Citer
from igfd.nodes.grounding import verdicts_on
from igfd.prompts.answers import LOOP, only_admits_silence, says_not_found
from igfd.prompts.grounding import CLAIM_VERDICT, claim_prompt
from igfd.prompts.long_answers import Statement, long_prompt, speculates, statements
from igfd.prompts.plain_text import visible_reply
from igfd.records import Chain, StepUsage, total_usage
from igfd.roles import Models
from igfd.state import State, Update, settings_of, spent

PROSE_TOKENS = 768
MAX_CHECKED_CLAIMS = 64  # The reader is asked about so many, and any further doubtful one is dropped.
UNFINISHED = "\n…"
LOOKAHEAD_CHARACTERS = 12  # of the next statement, before the end of one is sure

Grounds = Mapping[str, Sequence[int]]  # for each supported claim, the citer's places


def write_prose(state: State, models: Models) -> Update:
    """One greedy reply stands for all the samples, since no two paragraphs are alike and none could win a vote."""
    settings, citer, show = settings_of(state), Citer(state, models), _message_stream()

    def show_settled(text: str) -> None:
        """A claim streams at once if it restates the material. After a doubtful one, the rest waits for the check."""
        written = list(statements(visible_reply(text)))
        whole = written[: -1 if written and len(written[-1].claim) >= LOOKAHEAD_CHARACTERS else -2]
        sure = list(takewhile(lambda each: each.introduces or citer.match(each.claim).is_verbatim, whole))
        show(_cited(sure, {claim: citer.places_of(claim) for claim in _claims(sure, citer)}, citer)[0])

    request = Request(
        max_tokens=settings.max_tokens, seed=settings.seed, until=LOOP, enough_tokens=PROSE_TOKENS, on_text=show_settled
    )
    [[reply]], usage = models.reader.ask([long_prompt(state["reading"])], request)
    written = list(statements(visible_reply(reply.text)))
    if not reply.is_finished:
        # A local reader that ran into our own limit was still answering, and its whole statements can be checked.
        written = written[:-1] if models.reader.is_local and not settings.max_tokens else []
    if written and all(each.introduces for each in written):  # a bare "Yes."
        grounds, checks, is_judged = _grounds([f"{state['asked']} {written[0].claim}"], state, models, citer)
        grounds = dict(zip([written[0].claim], grounds.values(), strict=False))
    else:
        grounds, checks, is_judged = _grounds(_claims(written, citer), state, models, citer)
    answer, places = _cited(written, grounds, citer)
    answer += UNFINISHED * bool(answer and not reply.is_finished)
    show(answer)
    return (
        citer.cited(places)
        | {
            "chains": [Chain(text=reply.text, answer=answer or None)],
            "ballots": Overwrite([answer or None] if answer or (written and is_judged) else []),
            "drawn": state["drawn"] + settings.samples,
        }
        | spent("sample", total_usage(usage, checks))
    )


def _claims(written: Sequence[Statement], citer: Citer) -> list[str]:
    return list(dict.fromkeys(each.claim for each in written if not (each.introduces or _refuses(each, citer))))


def _refuses(statement: Statement, citer: Citer) -> bool:
    """Whether it only says what the material lacks. A list's item "Unknown" does not."""
    claim, is_item = statement.claim, bool(statement.lead.strip())
    return (says_not_found(claim) and not is_item) or only_admits_silence(claim, citer.material)


def _grounds(claims: Sequence[str], state: State, models: Models, citer: Citer) -> tuple[Grounds, StepUsage, bool]:
    """The supported claims, what checking them cost, and whether every check gave a verdict."""
    settings = settings_of(state)
    doubted = [claim for claim in claims if settings.check_answers and not citer.match(claim).is_verbatim]
    checked = [claim for claim in doubted if not speculates(claim, citer.material)][:MAX_CHECKED_CLAIMS]
    sources = [sorted({*citer.match(claim).places, *citer.nearest(claim, 2)}) for claim in checked]
    prompts = [claim_prompt([citer.texts[i] for i in own], claim) for claim, own in zip(checked, sources, strict=True)]
    verdicts, usage = verdicts_on(prompts, CLAIM_VERDICT, models.reader, settings.seed, len(doubted) < len(claims))
    refused = set(doubted) - {claim for claim, verdict in zip(checked, verdicts, strict=True) if verdict}
    return {claim: citer.places_of(claim) for claim in claims if claim not in refused}, usage, None not in verdicts


def _cited(written: Sequence[Statement], grounds: Grounds, citer: Citer) -> tuple[str, list[int]]:
    """The supported claims, with their marks and with what introduces them, and the places that are cited."""
    numbers = citer.numbered(place for each in written for place in grounds.get(each.claim, ()))
    text = ""
    waiting: list[Statement] = []
    lost_line = ""  # A dropped claim hands the start of its line to the next one on it.
    for before, each, is_repeat in zip([None, *written], written, _repeats(written), strict=False):
        if each.claim in grounds and not is_repeat:
            each = each._replace(lead=lost_line) if lost_line and "\n" not in each.lead else each
            text += "".join(opening.citing([]) for opening in waiting)
            text += each.citing([numbers[place] for place in grounds[each.claim]])
            waiting, lost_line = [], ""
        elif each.introduces:
            waiting = [*waiting, each] if before and before.introduces else [each]
        else:
            lost_line = each.lead if "\n" in each.lead or before is None else lost_line
            # Only a list's lead-in outlives what followed it. A "Yes." falls with its reason.
            waiting = [opening for opening in waiting if each.lead.strip() and not opening.is_verdict]
    return text.strip(), list(numbers)


def _repeats(written: Sequence[Statement]) -> Iterator[bool]:
    """The same words under another lead-in or in another item are another fact, and a numbered step may come twice."""
    uses, lead_in, item, last = Counter[tuple[str, ...]](), "", Statement("", ""), ""
    for each in written:
        lead_in = each.claim if each.introduces else lead_in
        item = each if each.lead.strip() else item
        uses[key := (lead_in, item.claim, each.claim)] += 1
        yield uses[key] > (2 if item.lead.strip()[:1].isdigit() else 1) or each.claim == last
        last = each.claim


def _message_stream() -> Callable[[str], None]:
    """Writes a growing text to `stream_mode="messages"`. LangGraph's stream writer reaches only "custom"."""
    identifier, shown = str(uuid4()), ""

    def show(text: str) -> None:
        nonlocal shown
        if not shown.startswith(text):
            # It starts again only when a late closing tag shows that the reply began with thinking.
            piece = text.removeprefix(shown) if text.startswith(shown) else f"\n\n{text}"
            push_message(AIMessageChunk(content=piece, id=identifier), state_key=None)
            shown = text

    return show
