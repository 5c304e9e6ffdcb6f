"""Writing the files that users ask for, without losing one that they have."""

import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from hyperheur.errors import HyperheurError
from hyperheur.runs.storage import reporting_faults, write_whole
from hyperheur.views.terminal.console import plain


def output_path(name: str | Path, suffixes: Collection[str], force: bool) -> Path:
    """Refuse a bad name before any work is done. With no `suffixes`, any will do."""
    path = Path(name).expanduser()
    if suffixes and path.suffix.lower() not in suffixes:
        raise HyperheurError(f"{path}: the name must end in {' or '.join(suffixes)}")
    with reporting_faults(path, "written"):
        if path.exists() and not path.is_file():
            raise HyperheurError(f"{path}: this is a folder or a device, not a file")
        if path.exists() and not force:
            raise HyperheurError(f"{path}: the file exists; choose another name, or pass --force to replace it")
    return path


def write_outputs(files: Mapping[Path, str | bytes]) -> None:
    """Each file is named on standard error."""
    for path, content in files.items():
        with reporting_faults(path, "written"):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
        print(plain(f"wrote {path}"), file=sys.stderr)
