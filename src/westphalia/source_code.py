"""Hashes of code, by which a stored result knows that what made it has changed."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grimp import ImportGraph

PACKAGE = __name__.partition(".")[0]


def hash_of(modules: Iterable[str]) -> str:
    """Of these modules' files. A package counts with all that is in its folder."""
    files = {file for module in modules for file in _files(module)}
    return _digest(sorted(files))


def hash_with_imports(module: str) -> str:
    """Of the module or package, and of every module of ours that it imports, however indirectly.

    Another package's module counts with all of ours, since there is no telling which it uses.
    """
    root = module.partition(".")[0]
    if root != PACKAGE:
        return hash_of([root, PACKAGE])
    imports, folder = _imports(), Path(__file__).parent
    modules = {module, *imports.find_descendants(module), *imports.find_upstream_modules(module, as_package=True)}
    paths = (folder.joinpath(*name.split(".")[1:]) for name in sorted(modules))
    return _digest(path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in paths)


def module_of(function: Callable[..., Any]) -> str:
    return module_of(function.func) if isinstance(function, partial) else function.__module__


@cache
def _files(module: str) -> list[Path]:
    spec = find_spec(module)
    assert spec, module
    if not spec.submodule_search_locations:
        return [Path(str(spec.origin))]
    files = (path for folder in spec.submodule_search_locations for path in Path(folder).rglob("*.*"))
    return [path for path in files if path.is_file() and "__pycache__" not in path.parts]


def _digest(files: Iterable[Path]) -> str:
    """Line endings do not count, so that a graph restored on another system is as current as it was."""
    return hashlib.sha256(b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()


@cache
def _imports() -> "ImportGraph":
    import grimp

    return grimp.build_graph(PACKAGE, cache_dir=None)
