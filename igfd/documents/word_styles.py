"""Finds the formatting that applies to a Word file's text, and the numbers that Word gives its clauses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from igfd.documents.archives import Node, attribute
from igfd.documents.numbering import numeral


def value_of(node: Node | None, child: str, default: str = "") -> str:
    return attribute(None if node is None else node.find(f"{{*}}{child}"), "val", default)


def is_on(switch: Node | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


class Styles:
    def __init__(self, parts: Sequence[Node]) -> None:
        self._styles = {attribute(style, "styleId"): style for part in parts for style in part.iter("{*}style")}
        self._chains: dict[str, list[Node]] = {}

    def chain(self, name: str) -> list[Node]:
        """A style, and then those that it is based on."""
        if name not in self._chains:
            chain = self._chains[name] = []
            style = self._styles.get(name)
            while style is not None and style not in chain:
                chain.append(style)
                style = self._styles.get(value_of(style, "basedOn"))
        return self._chains[name]

    def of_paragraph(self, paragraph: Node) -> list[Node]:
        return self.chain(value_of(paragraph.find("{*}pPr"), "pStyle"))

    def name_of(self, paragraph: Node) -> str:
        """The English name of a paragraph's style, which Word keeps whatever language it shows."""
        return value_of(next(iter(self.of_paragraph(paragraph)), None), "name").lower()

    def of_run(self, run: Node, inherited: list[Node]) -> dict[str, Node]:
        """Each of a run's properties by name, from the nearest place that sets it."""
        holders = [run, *self.chain(value_of(run.find("{*}rPr"), "rStyle")), *inherited]
        settings = (setting for holder in reversed(holders) for setting in holder.iterfind("{*}rPr/*"))
        return {str(setting.tag).rpartition("}")[2]: setting for setting in settings}


class Numbering:
    """Lists that share a definition also share its counters, as they do in Word."""

    def __init__(self, parts: Sequence[Node], styles: Styles) -> None:
        self._styles = styles
        self._lists = {attribute(node, "numId"): node for part in parts for node in part.iter("{*}num")}
        self._definitions = {
            attribute(node, "abstractNumId"): node for part in parts for node in part.iter("{*}abstractNum")
        }
        self._counts: dict[Node, dict[int, int]] = defaultdict(dict)
        self._restarted: set[Node] = set()

    def next_label(self, paragraph: Node) -> str:
        """The paragraph's number, or nothing if it has a bullet or is in no list. Call it in reading order."""
        styles = self._styles.of_paragraph(paragraph)
        instance = self._lists.get(next(_settings([paragraph, *styles], "numId"), ""))
        if instance is None or (definition := self._definition(instance)) is None:
            return ""
        levels = {_depth(level): level for level in (*definition.iter("{*}lvl"), *instance.iter("{*}lvl"))}
        names = {attribute(style, "styleId") for style in styles}
        linked = (str(depth) for depth, level in levels.items() if value_of(level, "pStyle") in names)
        depth = _whole(next(_settings([paragraph, *styles], "ilvl"), None) or next(linked, "0"))
        if depth not in levels:
            return ""
        counts = self._counts[definition]
        self._count(counts, depth, levels, instance)
        if value_of(levels[depth], "numFmt") == "bullet":
            return ""

        def number(place: re.Match[str]) -> str:
            shown = int(place[1]) - 1
            style = value_of(levels.get(shown), "numFmt", "decimal")
            is_legal = is_on(levels[depth].find("{*}isLgl")) and style != "decimalZero"
            return numeral(counts.get(shown, 1), "decimal" if is_legal else style)

        return re.sub(r"%(\d)", number, value_of(levels[depth], "lvlText")).strip()

    def _definition(self, instance: Node) -> Node | None:
        definition = self._definitions.get(value_of(instance, "abstractNumId"))
        for number in _settings(self._styles.chain(value_of(definition, "numStyleLink")), "numId"):
            return self._definitions.get(value_of(self._lists.get(number), "abstractNumId"))
        return definition

    def _count(self, counts: dict[int, int], depth: int, levels: dict[int, Node], instance: Node) -> None:
        starts = {each: _whole(value_of(level, "start", "0")) for each, level in levels.items()}
        for override in instance.iterfind("{*}lvlOverride"):
            if start := value_of(override, "startOverride"):
                starts[_depth(override)] = _whole(start)
                if _depth(override) <= depth and override not in self._restarted:
                    self._restarted.add(override)
                    counts.pop(_depth(override), None)
        counts[depth] = counts[depth] + 1 if depth in counts else starts[depth]
        for other, level in levels.items():
            if other < depth:
                counts.setdefault(other, starts[other])
            elif other > depth and depth < _whole(value_of(level, "lvlRestart", str(other))):
                counts.pop(other, None)


def _settings(holders: Sequence[Node], name: str) -> Iterator[str]:
    return filter(None, (value_of(holder.find("{*}pPr/{*}numPr"), name) for holder in holders))


def _depth(level: Node) -> int:
    return _whole(attribute(level, "ilvl"))


def _whole(text: str) -> int:
    return int(text) if text.isdecimal() else 0
