"""A floor under the headline result, with the default models."""

from parts import ROOT

from igfd.eval import Subset, evaluate


def test_most_workplace_questions_get_complete_evidence(tmp_path):
    data = ROOT / "benchmarks" / "workplace.jsonl"
    [row] = evaluate(data, "igfd", out=tmp_path, evidence_only=True, subset=Subset(half="second")).rows
    # Rounding differs between processors, and may cost a question or two of the 30.
    assert row.scores["complete@10"].value >= 76
    assert row.scores["complete@5"].value >= 63
