"""The decorators that make a function a member of primitive sets, and the loading of files of such functions."""

import dis
import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

from numba import types

from hyperheur.engine.jit import Entry, kernel, refusal, signature_of
from hyperheur.errors import HyperheurError
from hyperheur.heuristics.compile_errors import explain_compile_error
from hyperheur.heuristics.context import MAX_ARGUMENTS, View
from hyperheur.heuristics.gp_types import BOOL, LIST_TYPES, MEASURE, NUMBER, OBJECT, OUTPUT, WEIGHT, GPType
from hyperheur.user_code import run_file

_Function = TypeVar("_Function", bound=Callable[..., Any])

VIEW_PARAMETER, OUTPUT_PARAMETER = "view", "output"
_PACKAGES = ("hyperheur.templates", "hyperheur.primitives")
_MARK = "hyperheur_member"


@dataclass(frozen=True)
class Member:
    """A template or an operator. One that is known only from a stored run has no function."""

    name: str
    role: str
    help: str
    parameter_names: tuple[str, ...]
    parameters: tuple[Any, ...]  # for each, a GP type, VIEW_PARAMETER or OUTPUT_PARAMETER
    result: Any
    function: Callable[..., Any] | None = None

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        """The types of its children in a tree."""
        return tuple(parameter for parameter in self.parameters if isinstance(parameter, GPType))

    @property
    def signature(self) -> str:
        named = zip(self.parameter_names, self.parameters, strict=True)
        shown = ", ".join(f"{name}: {kind}" for name, kind in named if kind in self.arguments)
        return f"{self.name}({shown}) -> {self.result}"

    @cached_property
    def entry(self) -> Entry:
        """Programs pass every argument as a whole number or a real, and take any result as a real."""
        if self.function is None:
            raise HyperheurError(f"{self.name!r} is a user's {self.role}; name the set that holds it with --primitives")
        declared = signature_of(self.function)
        result = types.void if self.result in LIST_TYPES else types.float64
        signature = result(*(types.int64 if a == types.boolean else a for a in declared.args))
        entry = Entry(self.function, signature, is_users=self.name not in built_in_declarations())
        try:
            entry.load()
        except HyperheurError:
            raise
        except Exception as error:  # Numba lets all kinds through, KeyError among them.
            raise explain_compile_error(self.function, error) from None
        return entry


@dataclass(frozen=True)
class Hook:
    """A plain Python function that evolution calls: a fitness function or a selection operator."""

    function: Callable[..., Any]
    role: str

    @property
    def name(self) -> str:
        return self.function.__name__


def template(function: _Function) -> _Function:
    """Declare a function that reads the game through its first parameter, `view: View`."""
    return _declare(function, "template")


def operator(function: _Function) -> _Function:
    """Declare a function of other nodes' values."""
    return _declare(function, "operator")


def fitness(function: _Function) -> _Function:
    """Declare a function from a `Rollout` to a number, higher being better. `--set fitness=NAME` chooses it."""
    setattr(function, _MARK, Hook(function, "fitness"))
    return function


def selection(function: _Function) -> _Function:
    """Declare a DEAP selection operator of (individuals, k). `--set selection=NAME` chooses it."""
    setattr(function, _MARK, Hook(function, "selection"))
    return function


def checked_kernel(function: _Function) -> _Function:
    """Let templates and operators call this helper. Its parameters and result need annotations."""
    signature_of(function)
    instructions = list(dis.get_instructions(function))
    # An exception cannot leave compiled code: it would be printed at every call, and the value would be 0.
    if any(instruction.opname == "RAISE_VARARGS" for instruction in instructions):
        raise refusal(function, "cannot raise or assert; return a defined value for every state")
    if any((i.opname, i.argval) == ("LOAD_GLOBAL", function.__name__) for i in instructions):
        raise refusal(function, "cannot call itself; use a loop")
    return kernel(function)


def _declare(function: _Function, role: str) -> _Function:
    refuse = partial(refusal, function)
    hints = get_type_hints(function, include_extras=True)
    declared = inspect.signature(function).parameters
    for name, parameter in declared.items():
        if _parameter_type(hints.get(name)) is None or parameter.kind != parameter.POSITIONAL_OR_KEYWORD:
            raise refuse(f"needs {name!r} annotated with float, bool or a type from hyperheur.plugin, such as Radius")
    parameters = tuple(_parameter_type(hints[name]) for name in declared)
    if (parameters[:1] == (VIEW_PARAMETER,)) != (role == "template") or VIEW_PARAMETER in parameters[1:]:
        raise refuse(
            "needs `view: View` first, and only there" if role == "template" else "takes a View: use @template"
        )
    if len(parameters) > MAX_ARGUMENTS:
        raise refuse(f"has more than the limit of {MAX_ARGUMENTS} parameters")

    outputs = [
        _gp_type(hints[name]) for name, kind in zip(declared, parameters, strict=True) if kind == OUTPUT_PARAMETER
    ]
    result = _parameter_type(hints.get("return"))
    if outputs:
        if len(outputs) > 1 or hints.get("return") is not type(None):
            raise refuse("must fill one list only, and be annotated `-> None`")
        result = outputs[0]
    elif result not in (NUMBER, MEASURE, BOOL, OBJECT):
        raise refuse("must be annotated `-> float`, `-> bool` or `-> Object`, or fill a list")
    elif result is NUMBER and (role == "template" or any(kind in LIST_TYPES for kind in parameters)):
        result = MEASURE
    summary = " ".join((inspect.getdoc(function) or "").split())
    setattr(function, _MARK, Member(function.__name__, role, summary, tuple(declared), parameters, result, function))
    return checked_kernel(function)


def _gp_type(annotation: Any) -> Any:
    return next((mark for mark in get_args(annotation) if isinstance(mark, GPType)), None)


def _parameter_type(annotation: Any) -> Any:
    if annotation == View:
        return VIEW_PARAMETER
    if OUTPUT in get_args(annotation):
        return OUTPUT_PARAMETER
    return NUMBER if annotation is float else BOOL if annotation is bool else _gp_type(annotation)


def is_real(kind: Any) -> bool:
    """Whether a parameter is passed as a real number."""
    return kind in (NUMBER, MEASURE, WEIGHT)


def load_plugin(path: Path) -> list[Member | Hook]:
    """Run a Python file, and return what it declares."""
    module = run_file(path)
    own = [
        value for value in vars(module).values() if inspect.isfunction(value) and value.__module__ == module.__name__
    ]
    return [getattr(function, _MARK) for function in own if hasattr(function, _MARK)]


def package_folder(package: str) -> Path:
    return Path(str(importlib.import_module(package).__file__)).parent


@cache
def built_in_declarations() -> dict[str, Member | Hook]:
    paths = [path for package in _PACKAGES for path in sorted(package_folder(package).glob("[!_]*.py"))]
    return {declared.name: declared for path in paths for declared in load_plugin(path)}


def built_in_members() -> dict[str, Member]:
    return {name: declared for name, declared in built_in_declarations().items() if isinstance(declared, Member)}
