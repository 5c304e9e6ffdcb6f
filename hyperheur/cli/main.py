"""The `hyperheur` command."""

import atexit
import gc
import io
import pkgutil
import signal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

import hyperheur
from hyperheur import cli
from hyperheur.cli.interrupts import EXIT_ON_SIGNAL, Terminated, handle_interrupts
from hyperheur.errors import GameWarning, HyperheurError
from hyperheur.watchdog import Watchdog

_FULL_COLLECTION_INTERVAL = 100


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"warning: {message}", err=True)


def _discard_output() -> None:
    """If standard output is what failed, Python would fail on it again as it exits."""
    with suppress(OSError):
        sys.stdout.close()


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            with warnings.catch_warnings(action="default", category=GameWarning):
                warnings.showwarning = _show_warning
                return super().invoke(context)
        except HyperheurError as error:
            click.echo(str(error), err=True)
            context.exit(1)
        except BrokenPipeError:
            raise  # click ends quietly, as a command before `| head` should.
        except OSError as error:
            click.echo(f"{error.filename or 'error'}: {error.strerror or error}", err=True)
            _discard_output()
            context.exit(1)
        except KeyboardInterrupt as stop:
            click.echo("interrupted", err=True)
            context.exit(EXIT_ON_SIGNAL + (signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT))


def _commands() -> list[click.Command]:
    """Each module of this package that has a `command`."""
    names = [module.name for module in pkgutil.iter_modules(cli.__path__) if module.name != "main"]
    modules = [import_module(f"{cli.__name__}.{name}") for name in names]
    return [module.command for module in modules if hasattr(module, "command")]


@click.group(cls=_Commands, commands=_commands(), context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(hyperheur.__version__, prog_name="hyperheur")
def commands() -> None:
    """Play VGDL games while genetic programming evolves the heuristic to play by.

    \b
    Example:
      hyperheur play
      hyperheur play zelda --games GVGAI/examples
    """


def main() -> None:
    # A full collection over the loaded libraries takes 50 ms. Several would come as they load, and more at the exit.
    gc.set_threshold(*gc.get_threshold()[:2], _FULL_COLLECTION_INTERVAL)
    atexit.register(gc.freeze)
    handle_interrupts()
    Watchdog.may_end_process = True
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # On Windows, a pipe would get a code page.
    commands(prog_name="hyperheur")
