"""Compiled code is never stale, and a cache that cannot be written is named."""

import os
import subprocess
import sys
import time
from pathlib import Path

import filelock
from support import ROOT, run_command

from hyperheur.compiling.cache import prune, watched_modules
from hyperheur.engine import tick

CALLEE = "from hyperheur.compiling.jit import kernel\n@kernel\ndef answer() -> int:\n    return 1\n"
CALLER = """
from callee import answer
from hyperheur.compiling.jit import Entry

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


def test_code_that_another_python_or_installation_compiled_does_not_hide_the_notice():
    Path("callee.py").write_text(CALLEE)
    Path("caller.py").write_text(CALLER)
    assert answer_of(start_asking()) == (1, True)
    for path in list(Path("cache").rglob("*.nb?")):
        path.rename(path.with_name(path.name.replace(".py3", ".py4")))
    assert answer_of(start_asking()) == (1, True)
    (code,) = Path("cache").glob("*/*_*")  # Numba names it after the place of the source.
    code.rename(code.with_name("elsewhere"))
    assert [answer_of(start_asking()) for _ in range(2)] == [(1, True), (1, False)]


def age(folder, days):
    for path in (folder, *folder.rglob("*")):
        os.utime(path, (time.time() - days * 24 * 3600,) * 2)


def cache_folder(name, days, *extras):
    folder, code = Path("cache", name), f"engine_{'0' * 40}"
    (folder / code).mkdir(parents=True)
    for file in ("lock", f"{code}/tick.tick-13.py311.nbi", f"{code}/tick.tick-13.py311.1.nbc", *extras):
        (folder / file).touch()
    age(folder, days)
    return folder


def test_only_our_own_unused_folders_are_pruned():
    old, held = cache_folder("a" * 20, 31), cache_folder("b" * 20, 31)
    kept = [held, cache_folder("c" * 20, 29), cache_folder("d" * 20, 99, "notes.txt"), cache_folder("mine", 99)]
    with filelock.FileLock(held / "lock"):
        age(held, 31)
        prune(old.parent)
    assert sorted(old.parent.iterdir()) == kept


def test_compiling_prunes_and_loading_marks_a_folder_as_used():
    Path("callee.py").write_text(CALLEE)
    Path("caller.py").write_text(CALLER)
    old = cache_folder("a" * 20, 31)
    assert answer_of(start_asking()) == (1, True)
    (used,) = old.parent.iterdir()
    age(used, 31)
    assert answer_of(start_asking()) == (1, False)
    prune(old.parent)
    assert used.exists()
    age(used, 31)
    prune(old.parent)
    assert not used.exists()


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
