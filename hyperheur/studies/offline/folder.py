"""The folder of an offline evolution: one command at a time, and only results that belong together."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hyperheur.errors import HyperheurError
from hyperheur.runs.run import POPULATION_FILE
from hyperheur.runs.storage import read_record, reporting_faults, write_record, write_whole
from hyperheur.studies.folders import changed_values, holding, refuse_mixing
from hyperheur.studies.offline.records import Checkpoint, Study

STUDY_FILE, CHECKPOINT_FILE, CHAMPION_FILE = "evolve.json", "checkpoint.json", "champion.txt"
_COURSE_PARTS = {
    "game": "the game's name",
    "game_text": "the game's text",
    "walks": "the training levels or states",
    "test_levels": "the test levels",
    "test_seeds": "the test seeds",
}


def run_folder(folder: Path, name: str, run: int) -> Path:
    return folder / f"{name}-{run:02}"


@contextmanager
def claiming(folder: Path, study: Study) -> Iterator[None]:
    """Hold a folder that is new, empty, or of the same study."""
    with holding(folder, "evolve"):
        if (folder / STUDY_FILE).exists():
            stored = read_record(folder / STUDY_FILE, Study)
            refuse_mixing(folder, _changes(stored, study))
            study = study.model_copy(update={"sets": stored.sets | study.sets})
        write_record(folder / STUDY_FILE, study)
        yield


def _changes(old: Study, new: Study) -> Iterator[str]:
    before, after = (
        {"seed": each.seed, "budget": each.budget, **each.settings}
        | {f"the version of {name}": version for name, version in each.versions.items()}
        for each in (old, new)
    )
    yield from changed_values(before, after)
    yield from (
        words for part, words in _COURSE_PARTS.items() if getattr(old.course, part) != getattr(new.course, part)
    )
    yield from (
        f"the set {name!r} or its plug-ins" for name, mark in new.sets.items() if old.sets.get(name, mark) != mark
    )


def read_checkpoint(folder: Path, stamp: str) -> Checkpoint | None:
    path = folder / CHECKPOINT_FILE
    stored = read_record(path, Checkpoint) if path.exists() else None
    if stored and stored.stamp != stamp:
        raise HyperheurError(f"{path}: it belongs to another run or to other settings; move it away to redo this run")
    return stored


def write_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    with reporting_faults(folder, "created"):
        folder.mkdir(exist_ok=True)
    write_whole(folder / CHAMPION_FILE, checkpoint.champion + "\n")
    write_record(folder / POPULATION_FILE, checkpoint.population)
    write_record(folder / CHECKPOINT_FILE, checkpoint)  # Last, so that a run is never done without the other two.
