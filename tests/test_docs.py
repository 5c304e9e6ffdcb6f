"""The pages' examples work as they are written."""

import re
import shlex
from pathlib import Path

import click
import pytest
from support import ROOT, SHARED, invoke, needs_shared

import hyperheur
from hyperheur import plugin
from hyperheur.cli.main import commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:Save this (?:beside it )?as `([^`]+)`[^\n]*\n\n)?```(\w*)\n(.*?)```", re.DOTALL)
READINGS = [  # A page comes after those whose files it uses.
    ("agents",),
    ("commands",),
    ("evolving",),
    ("experiments", "reports"),
    ("games", "primitives", "study"),
    ("inspecting",),
    ("own-agents",),
    ("python",),
    ("solving",),
]


def blocks_of(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands_in(text):
    """The arguments of each, as a shell would pass them."""
    lines = [shlex.split(line.removeprefix("$ "), comments=True) for line in text.replace("\\\n", " ").splitlines()]
    return [words[1:] for words in lines if words[:1] == ["hyperheur"]]


def follow(page):
    steps, namespace = 0, {"__name__": "__main__"}
    for file, language, text in blocks_of(page):
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, namespace)
            steps += 1
        elif language == "console":
            for words in commands_in(text):
                result = invoke(*(next(Path().glob(word)) if "*" in word else word for word in words))
                assert result.exit_code == 0, result.stderr
                steps += 1
    assert steps


@pytest.mark.parametrize("names", READINGS, ids=" ".join)
def test_pages_can_be_followed_from_top_to_bottom(names):
    for name in names:
        follow(ROOT / f"docs/{name}.md")


@needs_shared
def test_the_readme_can_be_followed():
    Path("GVGAI").mkdir()
    Path("GVGAI/examples").symlink_to(SHARED / "games")
    follow(ROOT / "README.md")


def test_no_page_with_examples_is_left_out():
    runnable = {page.stem for page in PAGES if any(block[1] in ("python", "console") for block in blocks_of(page))}
    assert runnable == {"README"}.union(*READINGS)


def test_commands_that_are_too_long_to_run_have_valid_options():
    found = commands_in("".join(text for page in PAGES for _, kind, text in blocks_of(page) if kind == "sh"))
    assert found
    for words in found:
        command = commands
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context("hyperheur", words)


@pytest.mark.parametrize(("module", "page"), [(hyperheur, "python"), (plugin, "primitives")])
def test_every_public_name_exists_and_is_documented(module, page):
    words = set(re.findall(r"\w+", (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")))
    assert [name for name in module.__all__ if getattr(module, name) is None or name not in words] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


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
