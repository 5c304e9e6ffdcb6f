"""The decorators that make a function a member of primitive sets, and the loading of files of such functions."""

import dis
import importlib
import inspect
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Literal, get_args, get_type_hints, overload

import numpy as np
from numba import types

from hyperheur.compiling.jit import Entry, kernel, machine_type, refusal, signature_of
from hyperheur.errors import HyperheurError
from hyperheur.model.guards import require_numbers, require_sprite, require_sprites
from hyperheur.model.records import View
from hyperheur.trees.compile_errors import explain_compile_error
from hyperheur.trees.gp_types import BOOL, LIST_TYPES, MEASURE, NUMBER, OBJECT, OBJECTS, OUTPUT, WEIGHT, GPType
from hyperheur.trees.user_entry import user_entry
from hyperheur.user_code import imports, run_file

VIEW_PARAMETER, OUTPUT_PARAMETER = "view", "output"
MAX_ARGUMENTS = 6
_PACKAGES = ("hyperheur.templates", "hyperheur.primitives")
_MARK = "hyperheur_member"
Reads = Literal["scene", "position", "anything"]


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
    reads: Reads = "anything"

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        """The types of its children in a tree."""
        return tuple(parameter for parameter in self.parameters if isinstance(parameter, GPType))

    @cached_property
    def is_built_in(self) -> bool:
        """Its name does not tell, since a user's member may take the place of a built-in one."""
        return self.function is not None and _is_built_in(self.function)

    @property
    def signature(self) -> str:
        named = zip(self.parameter_names, self.parameters, strict=True)
        shown = ", ".join(f"{name}: {kind}" for name, kind in named if kind in self.arguments)
        return f"{self.name}({shown}) -> {self.result}"

    @cached_property
    def call_parameters(self) -> tuple[Any, ...]:
        """A user's operator that gives sprites also gets the view, in which they are checked."""
        needs_view = self.role == "operator" and self.result in (OBJECT, OBJECTS)
        return (VIEW_PARAMETER,) * needs_view + self.parameters

    @cached_property
    def call_shape(self) -> int:
        """Below a leading 1, bit n says whether argument n is a real."""
        kinds = self.call_parameters
        return (1 << len(kinds)) + sum(is_real(kind) << place for place, kind in enumerate(kinds))

    @cached_property
    def entry(self) -> Entry:
        """Programs pass every argument as a whole number or a real, and take any result as a real."""
        if self.function is None:
            raise HyperheurError(f"{self.name!r} is a user's {self.role}; name the set that holds it with --primitives")
        arguments = [types.int64 if each == types.boolean else each for each in signature_of(self.function).args]
        arguments[:0] = [machine_type(View)] * (len(self.call_parameters) - len(self.parameters))
        signature = (types.void if self.result in LIST_TYPES else types.float64)(*arguments)
        if self.is_built_in:
            entry = Entry(self.function, signature)
        else:
            imports.enter(Path(self.function.__code__.co_filename).parent)
            entry = user_entry(self.function, signature, *self._result_check)
        try:
            entry.load()
        except HyperheurError:
            raise
        except Exception as error:  # Numba raises many kinds of exception for bad code, even KeyError.
            raise explain_compile_error(self.function, error) from None
        return entry

    @property
    def _result_check(self) -> tuple[Callable[..., None] | None, tuple[int, ...]]:
        """The built-in members trust what they are given."""
        if self.result in LIST_TYPES:
            out = self.call_parameters.index(OUTPUT_PARAMETER)
            return (require_sprites, (0, out)) if self.result is OBJECTS else (require_numbers, (out,))
        return (require_sprite, (0, -1)) if self.result is OBJECT else (None, ())


@dataclass(frozen=True)
class Hook:
    """A plain Python function that evolution calls: a fitness function, selection, crossover or mutation."""

    function: Callable[..., Any]
    role: str
    needs_every_case: bool = False  # of a selection operator

    @property
    def name(self) -> str:
        return self.function.__name__


@overload
def template[Function: Callable[..., Any]](function: Function) -> Function: ...
@overload
def template[Function: Callable[..., Any]](*, reads: Reads) -> Callable[[Function], Function]: ...
def template(function: Any = None, *, reads: Reads = "anything") -> Any:
    """Declare a function that reads the game through its first parameter, `view: View`.

    With `reads="scene"` it promises to read nothing of the avatar or its shots, unless an argument names their type.
    With `reads="position"` it may also read where the avatar is. Searches then share its value between states.
    """
    if reads not in get_args(Reads):
        raise HyperheurError(f"reads={reads!r} must be one of {', '.join(map(repr, get_args(Reads)))}")
    return _declare(function, "template", reads) if function else partial(template, reads=reads)


def operator[Function: Callable[..., Any]](function: Function) -> Function:
    """Declare a function of other nodes' values."""
    return _declare(function, "operator", "scene")


def fitness[Function: Callable[..., Any]](function: Function) -> Function:
    """Declare a function from a `Rollout` to numbers, the higher the better, for `--set fitness=NAME`."""
    setattr(function, _MARK, Hook(function, "fitness"))
    return function


def selection(function: Any = None, *, every_case: bool = False) -> Any:
    """Declare a DEAP selection operator of (individuals, k). `--set selection=NAME` chooses it.

    With `@selection(every_case=True)`, no tree drops out of a generation's race.
    """
    if function is None:
        return partial(selection, every_case=every_case)
    setattr(function, _MARK, Hook(function, "selection", every_case))
    return function


def crossover[Function: Callable[..., Any]](function: Function) -> Function:
    """Declare a function from two trees to two. `--set crossover_operator=NAME` chooses it."""
    setattr(function, _MARK, Hook(function, "crossover"))
    return function


def mutation[Function: Callable[..., Any]](function: Function) -> Function:
    """Declare a function from (tree, grow) to a tree. `--set mutation_operator=NAME` chooses it."""
    setattr(function, _MARK, Hook(function, "mutation"))
    return function


def checked_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Let templates and operators call this helper. Its parameters and result need annotations."""
    signature_of(function)
    instructions = list(dis.get_instructions(function))
    if any((i.opname, i.argval) == ("LOAD_GLOBAL", function.__name__) for i in instructions):
        raise refusal(function, "cannot call itself; use a loop")
    if not any(instruction.opname.startswith("RETURN_") for instruction in instructions):
        raise refusal(function, "never returns: it always raises, or loops for ever")
    if _draws_at_random(function):
        raise refusal(function, "cannot draw random numbers, which no seed would repeat; use imagine for chance")
    return kernel(function, inline=None if _is_built_in(function) else True, is_users=not _is_built_in(function))


def _draws_at_random(function: Callable[..., Any]) -> bool:
    used = [function.__globals__.get(name) for name in function.__code__.co_names]
    owners = [getattr(value, "__self__", None) for value in used]
    is_imported = any(isinstance(owner, random.Random | np.random.RandomState) for owner in owners)
    is_reached = any(value is np for value in used) and "random" in function.__code__.co_names
    return is_imported or is_reached or any(value is random or value is np.random for value in used)


def _is_built_in(function: Callable[..., Any]) -> bool:
    return Path(function.__code__.co_filename).parent in _built_in_folders()


@cache
def _built_in_folders() -> list[Path]:
    return [package_folder(package).resolve() for package in _PACKAGES]


def _declare[Function: Callable[..., Any]](function: Function, role: str, reads: Reads) -> Function:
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
    member = Member(function.__name__, role, summary, tuple(declared), parameters, result, function, reads)
    if len(member.call_parameters) > MAX_ARGUMENTS:
        raise refuse(f"has more than the limit of {MAX_ARGUMENTS} parameters; giving sprites takes one")
    setattr(function, _MARK, member)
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
    module = run_file(path, has_neighbours=path.parent not in _built_in_folders())
    own = [
        value for value in vars(module).values() if inspect.isfunction(value) and value.__module__ == module.__name__
    ]
    return [getattr(function, _MARK) for function in own if hasattr(function, _MARK)]


def package_folder(package: str) -> Path:
    return Path(str(importlib.import_module(package).__file__)).parent


@cache
def built_in_declarations() -> dict[str, Member | Hook]:
    paths = [path for folder in _built_in_folders() for path in sorted(folder.glob("[!_]*.py"))]
    return {declared.name: declared for path in paths for declared in load_plugin(path)}


def built_in_members() -> dict[str, Member]:
    return {name: declared for name, declared in built_in_declarations().items() if isinstance(declared, Member)}
