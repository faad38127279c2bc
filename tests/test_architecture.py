import ast
import re

import pytest
from parts import ROOT

from igfd import create_graph

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| (`.*?`) \|", PAGE)
DEPTHS = {name: depth for depth, row in enumerate(ROWS) for name in re.findall(r"`(\w+)", row)}


def imported_by(source):
    """The top-level parts of igfd that the code imports: anywhere in it, by name, or through `igfd`'s lazy names."""
    lazy = dict(re.findall(r'(\w+)="(\w+)', (ROOT / "igfd" / "__init__.py").read_text(encoding="utf-8")))
    paths = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            paths += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            paths += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute):
            paths.append(ast.unparse(node))
        elif isinstance(node, ast.Constant):
            paths.append(str(node.value))
    return {lazy.get(match[1], match[1]) for path in paths if (match := re.fullmatch(r"igfd\.(\w+)[\w.]*", path))}


def test_the_drawing_is_the_graph_s_own():
    assert create_graph().get_graph().draw_mermaid(with_styles=False) in PAGE


def test_the_table_has_every_package_and_module():
    assert DEPTHS.keys() == {path.stem for path in ROOT.glob("igfd/[!_]*") if path.suffix == ".py" or path.is_dir()}


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n from igfd.adapters.page import Page",
        "igfd.explain()",
        "from igfd import explain",
        "f('igfd.adapters')",
    ],
)
def test_lazy_imports_are_seen(source):
    assert imported_by(source) == {"adapters"}


@pytest.mark.parametrize("name", DEPTHS)
def test_imports_run_down_the_table(name):
    for path in [*ROOT.glob(f"igfd/{name}.py"), *ROOT.glob(f"igfd/{name}/**/*.py")]:
        above = {other for other in imported_by(path.read_text(encoding="utf-8")) if DEPTHS[other] < DEPTHS[name]}
        assert not above, path
