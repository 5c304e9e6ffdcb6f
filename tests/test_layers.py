"""Imports point one way, and the light parts stay light."""

import re
import subprocess
import sys

import pytest
from support import ROOT

LAYERS = ["vgdl", "engine", "heuristics", "evolution", "agents", "arena", "views", "cli"]


def imported_by(folder):
    texts = [path.read_text(encoding="utf-8") for path in folder.rglob("*.py")]
    return {name for text in texts for name in re.findall(r"(?:from|import) hyperheur(?:\.| import )(\w+)", text)}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_none_after_it(layer):
    imported = imported_by(ROOT / "hyperheur" / layer)
    assert layer in imported
    assert imported & set(LAYERS[LAYERS.index(layer) + 1 :]) == set()


@pytest.mark.parametrize("folder", ["templates", "primitives"])
def test_the_built_in_plug_ins_use_only_the_public_api(folder):
    assert imported_by(ROOT / folder) == {"plugin"}


def test_help_loads_no_heavy_library():
    script = "import sys, hyperheur.cli.main; print({'numba', 'numpy', 'rich', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
