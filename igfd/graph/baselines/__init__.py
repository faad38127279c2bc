"""DeCoT and the two papers' baselines. They read the whole context, and share IGFD's reader, parser and sampling."""

from igfd.graph.baselines.baseline import Baseline
from igfd.graph.baselines.cad import Cad
from igfd.graph.baselines.cal import Cal
from igfd.graph.baselines.causal_prompting import CausalPrompting
from igfd.graph.baselines.cfdp import Cfdp
from igfd.graph.baselines.cot import Cot, CotNoContext, CotSc
from igfd.graph.baselines.decot import Decot
from igfd.graph.baselines.post_edit import PostEdit

BASELINES: dict[str, type[Baseline]] = {
    "decot": Decot,
    "cot-no-context": CotNoContext,
    "cot": Cot,
    "cot-sc": CotSc,
    "cad": Cad,
    "post-edit": PostEdit,
    "causal-prompting": CausalPrompting,
    "cfdp": Cfdp,
    "cal": Cal,
}
