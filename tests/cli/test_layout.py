"""The shape of the source: includes run one way, and few headers are public."""

import ast
import graphlib
import re
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
LAYERS = ["formats", "runtime/include", "runtime/keys", "runtime/settings", "runtime/engine",
          "runtime/external", "runtime/laboratory", "runtime/frontend", "examples", "cli"]
ROOTS = ["formats/include", "formats/src", "runtime/include", "runtime", "cli", "."]


def includes():
    """Each source file, with each of the project's headers that it includes."""
    for layer in LAYERS:
        for file in [*(TOP / layer).rglob("*.h"), *(TOP / layer).rglob("*.cpp")]:
            for name in re.findall(r'^#include [<"](.*)[>"]', file.read_text(), re.M):
                for folder in [file.parent, *(TOP / root for root in ROOTS)]:
                    if (folder / name).is_file():
                        yield file.relative_to(TOP), (folder / name).relative_to(TOP)
                        break


def depth(path):
    return next(i for i, layer in enumerate(LAYERS) if path.is_relative_to(layer))


def test_includes_run_one_way():
    pairs = list(includes())
    assert len(pairs) > 500
    assert [(file, header) for file, header in pairs if depth(header) > depth(file)] == []


def test_no_folders_and_no_headers_include_each_other():
    def folder(path):
        is_inside = path.parts[0] in ("formats", "runtime") and "include" not in path.parts
        return path.parent if is_inside else path

    for unit in (folder, lambda path: path):
        sorter = graphlib.TopologicalSorter()
        for file, header in includes():
            if unit(file) != unit(header):
                sorter.add(unit(file), unit(header))
        assert len(list(sorter.static_order())) > 20  # A cycle raises CycleError.


def test_no_python_modules_import_each_other():
    """An import counts even inside a function, or under TYPE_CHECKING."""
    sorter = graphlib.TopologicalSorter()
    for file in (TOP / "python/splitmr").glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level > 0:
                names = [node.module] if node.module else [alias.name for alias in node.names]
                sorter.add(file.stem, *names)
    assert len(list(sorter.static_order())) > 10  # A cycle raises CycleError.


def test_few_headers_are_public():
    assert 10 < len(list(TOP.glob("*/include/splitmr/*.h"))) <= 32
