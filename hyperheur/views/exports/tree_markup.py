"""A tree as SVG, DOT and LaTeX."""

import html
import re
from collections.abc import Sequence

from hyperheur.trees.branches import Branch
from hyperheur.trees.text import format_tree
from hyperheur.trees.tree import Tree
from hyperheur.views.pictures.diagram import BOX_HEIGHT, FONT_SIZE, INK, LINE, TIMES, Diagram
from hyperheur.views.terminal.console import plain

_FONTS = "DejaVu Sans Mono, Menlo, Consolas, monospace"
_TOKEN = re.compile(r'(?P<name>"(?:[^"\\]|\\.)*")|(?P<number>[\d.]+(?:e[-+]\d+)?)|(?P<word>\w+)|\*')
_KEYWORDS = ("if", "else", "and", "or", "not")
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_TEX_SPECIAL = re.compile(r"""[\\{}$&#^_%~<>|"'`]""")


def svg(diagram: Diagram) -> str:
    width, height = f"{diagram.width:.0f}", f"{diagram.height:.0f}"
    path = "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in edge) for edge in diagram.edges())
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
        f' preserveAspectRatio="xMinYMin" font-family="{_FONTS}"'
        f' font-size="{FONT_SIZE:g}" text-anchor="middle" fill="{INK}">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<path d="{path}" fill="none" stroke="{LINE}" stroke-width="0.8"/>',
    ]
    for box in diagram.boxes:
        lines += [
            f'<rect x="{box.x:.1f}" y="{box.y - BOX_HEIGHT / 2:.1f}" width="{box.width:.1f}" height="{BOX_HEIGHT:g}"'
            f' rx="3" fill="{box.colour}" stroke="{LINE}" stroke-width="0.6"/>',
            f'<text x="{box.x + box.width / 2:.1f}" y="{box.y + 3.4:.1f}">{html.escape(box.label)}</text>',
        ]
        if box.edge_label:
            lines.append(f'<text x="{box.edge_label_x:.1f}" y="{box.y - 3:.1f}" font-size="8">{box.edge_label}</text>')
    return "\n".join([*lines, "</svg>\n"])


def dot(diagram: Diagram) -> str:
    numbers = {box: number for number, box in enumerate(diagram.boxes)}
    lines = [
        "rankdir=LR; ordering=out;",
        'node [shape=box, style="rounded,filled", fontname="monospace", height=0.3];',
        'edge [arrowhead=none, fontname="monospace"];',
    ]
    for box, number in numbers.items():
        # Graphviz reads HTML entities in plain labels too.
        label = box.label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'n{number} [label="{label}", fillcolor="{box.colour}"];')
        for child in box.children:
            lines.append(f"n{number} -> n{numbers[child]}{f' [label={child.edge_label}]' if child.edge_label else ''};")
    return "digraph heuristic {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def latex(tree: Tree, type_names: Sequence[str], diagram: Diagram) -> str:
    """The formula, a term to a line, and then the picture. Each shrinks if it is wider than the line."""
    colours = {colour: f"hh{colour[1:]}" for colour in (LINE, *(box.colour for box in diagram.boxes))}
    lines = [
        r"% Needs \usepackage{amsmath,tikz}.",
        rf"\noindent{_FIT}{{$h = {_tex_sum(Branch.of(tree), type_names)}$}}",
        "",
        *(rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}" for colour, name in colours.items()),
        rf"\medskip\noindent{_FIT}{{%",
        rf"\begin{{tikzpicture}}[x=1pt, y=-1pt, draw={colours[LINE]}, font=\fontsize{{10}}{{12}}\ttfamily,",
        rf"    box/.style={{draw, rounded corners=3pt, anchor=west, inner sep=0, minimum height={BOX_HEIGHT:g}pt}}]",
        *(r"  \draw " + " -- ".join(f"({x:.1f},{y:.1f})" for x, y in edge) + ";" for edge in diagram.edges()),
    ]
    for box in diagram.boxes:
        style = f"box, fill={colours[box.colour]}, minimum width={box.width:.1f}pt"
        lines.append(rf"  \node[{style}] at ({box.x:.1f},{box.y:.1f}) {{{_tex_text(box.label)}}};")
        if box.edge_label:
            lines.append(rf"  \node[scale=0.8] at ({box.edge_label_x:.1f},{box.y - 5:.1f}) {{{box.edge_label}}};")
    return "\n".join([*lines, "\\end{tikzpicture}}\n"])


def _tex_sum(branch: Branch, type_names: Sequence[str]) -> str:
    def inline(part: Branch) -> str:
        return _TOKEN.sub(_tex_token, plain(format_tree(part.tree, type_names)))

    def term(part: Branch) -> str:
        if part.name != "if_else":
            return inline(part)
        then, otherwise = (_tex_sum(child, type_names) for child in part.children[1:])
        cases = rf"{then} & \text{{if }} {inline(part.children[0])} \\ {otherwise} & \text{{otherwise}}"
        return rf"\begin{{cases}} {cases} \end{{cases}}"

    first, *others = map(term, branch.terms())
    lines = [first, *(f"{{}} {other}" if other.startswith("-") else f"{{}} + {other}" for other in others)]
    return "\\begin{aligned}[t]\n  & " + " \\\\\n  & ".join(lines) + "\n\\end{aligned}" if others else first


def _tex_text(text: str) -> str:
    """For the typewriter font, which has each ASCII character in its place."""
    return _TEX_SPECIAL.sub(lambda found: rf"{{\char{ord(found[0])}}}", text).replace(TIMES, r"$\times$")


def _tex_token(token: re.Match[str]) -> str:
    if token["name"]:
        return r"\texttt{" + _tex_text(re.sub(r'\\(["\\])', r"\1", token["name"][1:-1])) + "}"
    if token["number"]:
        digits, _, exponent = token["number"].partition("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
    if token["word"]:
        word = token["word"].replace("_", r"\_")
        return rf"\text{{ {word} }}" if word in _KEYWORDS else rf"\text{{{word}}}"
    return r"\cdot"
