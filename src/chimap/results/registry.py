"""The methods by name, for the command line, jobs and saved models."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ParamSpec, TypeVar, cast, get_type_hints

from chimap.errors import InputError, warn
from chimap.files.sources import paths_of
from chimap.frames import FilePath
from chimap.results.base import Result
from chimap.tables.refusals import every_fault

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

_REGISTERED: dict[str, Method] = {}


@dataclass(frozen=True)
class Method:
    """A public function. All else that the generic parts need follows from its signature."""

    function: Callable[..., Result]
    examples: tuple[str, ...]
    """Command lines, for the help."""
    streams: bool
    """Whether the workers of a cluster can read its files."""
    command: bool = True
    """False for one that starts from another result, and not from data."""

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return {
            name: own
            for name, own in inspect.signature(self.function).parameters.items()
            if own.kind != own.VAR_KEYWORD
        }

    @cached_property
    def sources(self) -> list[str]:
        """The parameters that take data: those before `n_components`, or else those with no default."""
        if "n_components" in (names := list(self.parameters)):
            return names[: names.index("n_components")]
        return [name for name in names if name not in self.optional]

    @cached_property
    def optional(self) -> list[str]:
        return [name for name, parameter in self.parameters.items() if parameter.default is not parameter.empty]

    @property
    def takes_table(self) -> bool:
        return self.sources[0] in ("table", "tables")

    def hint(self, name: str) -> object:
        """The annotation of one parameter, or of the "return"."""
        plain = inspect.unwrap(self.function)
        annotation = plain.__annotations__[name]
        return eval(annotation, plain.__globals__) if isinstance(annotation, str) else annotation

    @property
    def result(self) -> type[Result]:
        return cast(type[Result], self.hint("return"))


def method(*examples: str, streams: bool = False, command: bool = True) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Register a method under the name of its function, which then raises its notes and remembers its files."""

    def register(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def analyse(*arguments: P.args, **options: P.kwargs) -> R:
            sources = entry.sources
            table = (arguments or [options.get("table")])[0] if sources == ["table"] else None
            with every_fault(function.__name__, table, options):
                result = function(*arguments, **options)
            warn(result.notes)
            paths = paths_of(*arguments[: len(sources)], *map(options.get, sources))
            return type(result)(replace(result._solution, inputs=paths)) if paths else result

        entry = _REGISTERED[function.__name__] = Method(analyse, examples, streams, command)
        return analyse

    return register


def registered(name: str) -> Method | None:
    """The method of this name. Its module is imported only now."""
    if name not in _REGISTERED and name.isidentifier() and find_spec(f"chimap.methods.{name}"):
        import_module(f"chimap.methods.{name}")
    return _REGISTERED.get(name)


def load(path: FilePath) -> Any:
    """Open a model that `result.save` wrote, as a result of the same kind. Nothing in the file is run."""
    from chimap.saved.archive import opened_model

    with opened_model(path) as model:
        if (entry := registered(model.method)) is None:
            raise InputError("unknown_saved_method", path=model.path, name=model.method)
        return entry.result(model.solution(get_type_hints(entry.result)["_solution"]))
