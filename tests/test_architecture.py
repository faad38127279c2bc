import re

from parts import ROOT

from igfd import create_graph

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


def test_the_drawing_is_the_graph_s_own():
    assert create_graph().get_graph().draw_mermaid(with_styles=False) in PAGE


def test_imports_run_down_the_table_of_packages():
    rows = re.findall(r"(?m)^\| (`.*?`) \|", PAGE)
    depths = {package: depth for depth, row in enumerate(rows) for package in re.findall(r"\w+", row)}
    assert depths.keys() == {path.parent.name for path in ROOT.glob("igfd/*/__init__.py")}
    for package, depth in depths.items():
        for path in (ROOT / "igfd" / package).rglob("*.py"):
            imported = set(re.findall(r"(?:from|import) igfd\.(\w+)", path.read_text(encoding="utf-8")))
            assert all(depths[other] > depth for other in imported & depths.keys() - {package}), path
