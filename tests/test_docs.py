"""The pages' examples work as they are written."""

import re
import shlex
from pathlib import Path

import pytest
from support import ROOT, invoke

from hyperheur.cli.main import commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:Save this (?:beside it )?as `([^`]+)`[^\n]*\n\n)?```(\w*)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("name", ["agents", "experiments", "games", "python"])
def test_a_page_can_be_followed_from_top_to_bottom(name):
    steps, namespace = 0, {}
    for file, language, text in BLOCK.findall((ROOT / f"docs/{name}.md").read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, namespace)
            steps += 1
        elif language == "console":
            for line in text.splitlines():
                result = invoke(*shlex.split(line)[2:])
                assert result.exit_code == 0, result.stderr
                steps += 1
    assert steps


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def command_paths(group, path=()):
    yield path
    for name, command in getattr(group, "commands", {}).items():
        yield from command_paths(command, (*path, name))


@pytest.mark.parametrize("path", list(command_paths(commands)), ids=" ".join)
def test_every_help_has_an_example(path):
    assert f"hyperheur {' '.join(path)}" in invoke(*path, "--help").stdout.partition("Example")[2]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["list", "games"], "vault"),
        (["list", "agents"], "population=32"),
        (["list", "templates"], "path_to(target: SpriteType) -> Measure"),
        (["list", "primitives"], "fitness=value_gain"),
        (["bench", "engine", "roller"], "rollout"),
        (
            ["bench", "engine", "roller", "--json", "--level", "1"],
            '{"game": "roller", "level": 1, "seed": 1, "actions": "',
        ),
    ],
)
def test_the_listing_and_benchmark_commands(arguments, expected):
    assert expected in invoke(*arguments).stdout
