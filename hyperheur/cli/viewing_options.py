"""The options that `inspect` and `replay` share."""

import click
from click.core import ParameterSource

episode = click.option("--episode", type=int, metavar="N", help="Which of a run's levels, from 0. [default: the last]")
force = click.option("--force", is_flag=True, help="Replace files that exist.")


def is_given(name: str) -> bool:
    """Whether the user typed an option that has a default."""
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT
