"""A CSV file that is written again and again, but never over a teacher's edits."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from catan_lab.errors import CatanError
from catan_lab.files import write_csv, write_whole


def _checksum_file(path: Path) -> Path:
    """A CSV file has no place for a comment, so its checksum lies hidden beside it."""
    return path.with_name(f".{path.name}.checksum")


def _checksum(path: Path) -> bytes:
    try:
        return f"{zlib.crc32(path.read_bytes()):08x}".encode()
    except OSError as error:
        raise CatanError(f"cannot write {path}: {error.strerror}; nothing was changed") from None


def is_edited(path: Path) -> bool:
    """Whether there is a file that `save_table` did not leave just so."""
    if not path.exists():
        return False
    note = _checksum_file(path)
    return not note.is_file() or note.read_bytes() != _checksum(path)


def save_table(path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> None:
    """Ask `is_edited` first."""
    import pandas as pd

    write_csv(path, pd.DataFrame(rows, columns=list(columns), dtype=object))
    write_whole(_checksum_file(path), _checksum(path))
