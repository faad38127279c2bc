"""DeCoT, the two papers' baselines and `rag`. They share IGFD's reader, parser and sampling."""

from igfd.baselines.baseline import Baseline
from igfd.baselines.cad import CAD
from igfd.baselines.cal import CAL
from igfd.baselines.causal_prompting import CAUSAL_PROMPTING
from igfd.baselines.cfdp import CFDP
from igfd.baselines.cot import COT, COT_NO_CONTEXT, COT_SC
from igfd.baselines.decot import DECOT
from igfd.baselines.post_edit import POST_EDIT
from igfd.baselines.rag import RAG

BASELINES: dict[str, Baseline] = {
    "rag": RAG,
    "decot": DECOT,
    "cot-no-context": COT_NO_CONTEXT,
    "cot": COT,
    "cot-sc": COT_SC,
    "cad": CAD,
    "post-edit": POST_EDIT,
    "causal-prompting": CAUSAL_PROMPTING,
    "cfdp": CFDP,
    "cal": CAL,
}
