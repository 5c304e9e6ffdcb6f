"""The methods that a notebook looks for on a value."""

from importlib import import_module
from types import ModuleType


def _views() -> ModuleType:
    """By name and on demand, since the classes that it draws lie below it and must load without it."""
    return import_module("hyperheur.views.notebook")


class Displayable:
    """`views/notebook.py` draws it. A notebook passes over a form for which it gets None."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return _views().as_html(self)

    def _repr_png_(self) -> bytes | None:
        return _views().as_png(self)

    def _repr_svg_(self) -> str | None:
        return _views().as_svg(self)
