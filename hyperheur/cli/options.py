"""The options that several commands share."""

from collections.abc import Sequence

import click

games = click.option(
    "--games", metavar="DIR", help="Folder to search for GAME, such as GVGAI/examples. [default: $HYPERHEUR_GAMES]"
)
level = click.option("--level", metavar="N|FILE", default="0", show_default=True, help="The level.")
as_json = click.option(
    "--json", "as_json", is_flag=True, help="One JSON object a line; progress goes to standard error."
)


def _split_settings(context: click.Context, parameter: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    settings = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"expected KEY=VALUE, not {pair!r}")
        settings[key.strip().replace("-", "_")] = value.strip()
    return settings


settings = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_split_settings,
    help="An agent or GP setting; `hyperheur list agents` shows them all. Repeatable.",
)


def _bindings(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    bound: dict[str, str] = {}
    for pair in pairs:
        old, _, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise click.BadParameter(f"{pair!r} is not OLD=NEW, as in goal=crown")
        if bound.setdefault(old, new) != new:
            raise click.BadParameter(f"{old!r} is bound twice")
    return bound


bind = click.option(
    "--bind", metavar="OLD=NEW", multiple=True, callback=_bindings, help="Choose what a tree's sprite type becomes."
)
