"""Compiled code is never stale, and a cache that cannot be written is named."""

import os
import subprocess
import sys
from pathlib import Path

from support import ROOT, run_command

from hyperheur.engine import tick
from hyperheur.engine.cache import watched_modules

CALLEE = "from hyperheur.engine.jit import kernel\n@kernel\ndef answer() -> int:\n    return 1\n"
CALLER = """
from callee import answer
from hyperheur.engine.jit import Entry

@Entry
def ask() -> int:
    return answer()
"""


def start_asking():
    command = [sys.executable, "-B", "-c", "import caller; print(caller.ask.call())"]
    surroundings = os.environ | {"HYPERHEUR_CACHE": "cache"}
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=surroundings)


def answer_of(process):
    output, errors = process.communicate(timeout=120)
    return int(output), "Compiling" in errors


def test_two_first_runs_compile_once_and_an_edited_callee_compiles_again():
    callee = Path("callee.py")
    callee.write_text(CALLEE)
    Path("caller.py").write_text(CALLER)
    assert sorted(map(answer_of, [start_asking(), start_asking()])) == [(1, False), (1, True)]

    before = callee.stat()
    callee.write_text(CALLEE.replace("1", "2"))
    os.utime(callee, ns=(before.st_atime_ns, before.st_mtime_ns))  # as an installer may leave it
    assert answer_of(start_asking()) == (2, True)


def test_the_tick_is_compiled_again_if_any_effect_or_class_changes():
    files = [path for part in ("effects", "behaviours") for path in (ROOT / "hyperheur/engine" / part).glob("[!_]*.py")]
    modules = {f"hyperheur.engine.{path.parent.name}.{path.stem}" for path in files}
    assert len(modules) >= 8
    assert modules | {"hyperheur.vgdl.effects", "hyperheur.vgdl.classes"} <= watched_modules(tick.__name__)


def test_a_cache_that_cannot_be_written_is_named():
    Path("file").touch()
    result = run_command("play", env=os.environ | {"HYPERHEUR_CACHE": "file/cache"})
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "Set HYPERHEUR_CACHE" in result.stderr
