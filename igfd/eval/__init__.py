"""Measures methods on benchmarks and on your own questions."""

from igfd.eval.data import load_data
from igfd.eval.evaluation import evaluate
from igfd.eval.fitting import fit
from igfd.eval.predictions import score
from igfd.eval.report import Report
from igfd.eval.subsets import Subset

__all__ = ["Report", "Subset", "evaluate", "fit", "load_data", "score"]
