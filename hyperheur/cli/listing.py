"""hyperheur list"""

lazy import inspect

import click

from hyperheur.cli import options
lazy from hyperheur.agents.catalogue import AGENTS
lazy from hyperheur.agents.human import HUMAN, HUMAN_KIND
lazy from hyperheur.files import read_text
lazy from hyperheur.trees.set_files import load_primitive_set, shipped_sets
lazy from hyperheur.vgdl.library import BUILT_IN, games_folder, games_under, level_numbers

_KEYS = {"crossover": "crossover_operator", "mutation": "mutation_operator"}
_primitives = click.option("--primitives", metavar="NAME|FILE", help="Show this set's members only, your own included.")


@click.group("list")
def command() -> None:
    """Show what there is to choose from.

    \b
    Example:
      hyperheur list games --games GVGAI/examples
    """


def _show(title: str, rows: list[tuple[str, str]]) -> None:
    formatter = click.HelpFormatter(max_width=120)
    with formatter.section(title):
        formatter.write_dl(rows, col_max=44)
    click.echo(formatter.getvalue())


@command.command()
@options.games
def games(games: str | None) -> None:
    """The built-in games, and those under --games.

    \b
    Example:
      hyperheur list games --games GVGAI/examples
    """

    folder = games_folder(games)
    if folder and (found := games_under(folder)):
        rows = [
            (name, f"levels {' '.join(map(str, level_numbers(path)))} in {path.parent}")
            for name, paths in found.items()
            for path in paths
        ]
        _show(f"Games under {folder}", rows)
    elif folder:
        click.echo(f"There is no GAME.txt with a GAME_lvl0.txt under {folder}.\n")
    summaries = {
        name: read_text(path).partition("\n")[0].lstrip("# ") for name, (path,) in games_under(BUILT_IN).items()
    }
    _show("Built-in games (levels 0 to 2)", list(summaries.items()))


@command.command()
def agents() -> None:
    """The agents, and every key of --set with its default.

    \b
    Example:
      hyperheur list agents
    """

    kinds = AGENTS | {HUMAN: HUMAN_KIND}
    _show("Agents", [(name, kind.summary) for name, kind in kinds.items()])
    for model in dict.fromkeys(kind.settings for kind in kinds.values() if kind.settings.model_fields):
        users = {name: kind for name, kind in kinds.items() if issubclass(kind.settings, model)}
        inherited = getattr(model.__base__, "model_fields", {})
        rows = []
        for key, field in model.model_fields.items():
            others = "".join(f" [{name}: {kind.defaults[key]}]" for name, kind in users.items() if key in kind.defaults)
            default = field.default if isinstance(field.default, int | float | str) else ""
            rows += [] if key in inherited else [(f"{key}={default}", f"{field.description}{others}")]
        _show(f"Settings of {', '.join(users)}", rows)


@command.command()
@_primitives
def templates(primitives: str | None) -> None:
    """What a tree can read off the game.

    \b
    Example:
      hyperheur list templates --primitives paper
    """
    _show_members("Templates", "template", primitives)


@command.command()
@_primitives
def primitives(primitives: str | None) -> None:
    """The shipped primitive sets, the operators, and the fitness functions.

    \b
    Example:
      hyperheur list primitives --primitives conditional
    """

    sets = [load_primitive_set(name) for name in ([primitives] if primitives else shipped_sets())]
    _show("Primitive sets", [(each.name, f"{each.summary} ({len(each.members)} members)") for each in sets])
    _show_members("Operators", "operator", primitives)
    hooks = sets[0].hooks.values()
    _show(
        "For --set",
        [(f"{_KEYS.get(hook.role, hook.role)}={hook.name}", inspect.getdoc(hook.function) or "") for hook in hooks],
    )


def _show_members(title: str, role: str, set_name: str | None) -> None:

    primitive_set = load_primitive_set(set_name or "default")
    members = primitive_set.members if set_name else primitive_set.catalogue.values()
    _show(title, [(member.signature, member.help) for member in members if member.role == role])
