"""Taking a user's agent, set and plug-in files to a machine that shares no file system with this one."""

import json
import os
import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from pathlib import Path

from hyperheur.errors import HyperheurError
from hyperheur.runs.storage import reporting_faults, write_whole
from hyperheur.studies.jobs import Job, Output, play_job
from hyperheur.studies.recipes import AS_A_FILE, Recipe
from hyperheur.studies.workers import Notify

_folders: list[tempfile.TemporaryDirectory[str]] = []  # Each is removed when the process ends.


@cache
def portable(recipe: Recipe) -> Recipe:
    """With paths that start from the folder that holds all of its files. It is rehearsed here before it is sent."""
    if recipe.module == "__main__":
        raise HyperheurError(f"a cluster cannot import {recipe.name} from this script or notebook. {AS_A_FILE}")
    if not recipe.files:
        return recipe
    try:
        root = os.path.commonpath([recipe.folder, *(path for path, _ in recipe.files)])
    except ValueError:
        raise HyperheurError(f"to go to a cluster, the files of {recipe.name} must be on the plan's drive") from None

    def from_plan(value: object) -> object:
        """An absolute path, as a path from the plan's folder."""
        if isinstance(value, str) and Path(value).is_absolute() and Path(value).resolve().is_relative_to(root):
            return os.path.relpath(Path(value).resolve(), recipe.folder).replace(os.sep, "/")
        return value

    packed = Recipe(
        str(from_plan(recipe.name)),
        json.dumps({key: from_plan(value) for key, value in json.loads(recipe.overrides).items()}),
        Path(recipe.folder).relative_to(root).as_posix(),
        tuple((Path(path).relative_to(root).as_posix(), text) for path, text in recipe.files),
    )
    _rehearse(_unpacked(packed))
    return packed


def _rehearse(copy: Recipe) -> None:
    advice = "Files must name each other by relative paths, without links."
    try:
        with redirect_stdout(sys.stderr):
            strays = {str(path) for path in copy.resolve().files} - dict(copy.files).keys()
    except HyperheurError as error:
        raise HyperheurError(f"a copy of {copy.name} for the cluster does not load: {error}. {advice}") from None
    if strays:
        raise HyperheurError(f"{min(strays)} cannot be sent to the cluster. {advice}")


@cache
def _unpacked(recipe: Recipe) -> Recipe:
    if not recipe.files:
        return recipe
    _folders.append(tempfile.TemporaryDirectory(prefix="hyperheur-"))
    root = Path(_folders[-1].name).resolve()
    with reporting_faults(root, "written"):
        (root / recipe.folder).mkdir(parents=True, exist_ok=True)
        for path, text in recipe.files:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            write_whole(root / path, text)
    files = tuple((str(root / path), text) for path, text in recipe.files)
    return replace(recipe, folder=str(root / recipe.folder), files=files)


def play_shipped(job: Job, notify: Notify) -> Output:
    """The job's recipe is a portable one."""
    return play_job(replace(job, recipe=_unpacked(job.recipe)), notify)
