"""Numba's internals are reached through one module, and the engine works without them."""

import os
import re
import subprocess
import sys

import pytest
from support import ROOT, write_game
from without_hooks import __file__ as script
from without_hooks import history

from hyperheur.compiling.internals import HOOKS, hook

RULES = """
BasicGame square_size=10
    SpriteSet
        bat > RandomNPC
    LevelMapping
        . >
        b > bat
    InteractionSet
        bat wall EOS > stepBack
        avatar wall EOS > stepBack
        bat avatar > killSprite scoreChange=1
    TerminationSet
        Timeout limit=10 win=True
"""


@pytest.mark.parametrize("name", HOOKS)
def test_the_installed_numba_has_the_hook(name):
    assert hook(name), "everything still works, but see internals.py for what is lost"


def test_no_module_imports_numbas_internals():
    private = re.compile(
        r"^\s*(?:from|import) numba\.(?!extending\b|core\.errors\b|core import (?:cgutils|event)$).*", re.M
    )
    sources = [path for folder in ("hyperheur", "templates", "primitives") for path in (ROOT / folder).rglob("*.py")]
    assert [(path.name, line) for path in sources for line in private.findall(path.read_text(encoding="utf-8"))] == []


def test_without_any_hook_the_engine_compiles_and_plays_the_same(tmp_path):
    path = write_game(tmp_path, "A.bw\nbb.b", RULES)
    # Unoptimised code compiles sooner.
    surroundings = os.environ | {"HYPERHEUR_CACHE": "cache", "NUMBA_OPT": "0"}
    result = subprocess.run(
        [sys.executable, script, path], env=surroundings, capture_output=True, text=True, timeout=600
    )
    assert result.stdout.strip() == str(history(path)), result.stderr
