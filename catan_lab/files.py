"""Reading and writing users' files."""

import os
import uuid
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from catan_lab.errors import CatanError, LimitError, ReadError, quote

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | os.PathLike[str]


def check_path(name: str, value: object) -> Path:
    """`value` as a Path, if it can name a file or a folder. It need not exist."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str):
        raise ReadError(f"{name} must be the name of a file or folder, as a text or a Path, not {quote(value)}")
    if "\0" in text:
        raise ReadError(f"{name} holds a NUL character, which no file name can: {quote(text)}")
    return Path(text)


def read_text(path: FilePath, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` characters."""
    source = check_path("path", path)
    resave = f'{path} is not UTF-8 text; save it again with the encoding "UTF-8" (in a spreadsheet, "CSV UTF-8")'
    try:
        with source.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except UnicodeDecodeError:
        raise ReadError(resave) from None
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}; check the name and the folder") from None
    if "\0" in text:
        raise ReadError(resave)
    if len(text) > limit:
        raise LimitError(f"{path} is over the limit of {limit:,} characters; check that it is the right file")
    return text


def write_whole(path: FilePath, content: str | bytes) -> None:
    """Write all of `content` or leave the old file as it was."""
    target = check_path("path", path).resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        try:
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CatanError(f"cannot write {path}: {error.strerror}; nothing was changed") from None


def write_csv(path: FilePath, table: "pd.DataFrame") -> None:
    """A table for a spreadsheet, which needs the byte-order mark and must not take a name for a formula."""

    def as_text(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    texts = {name: table[name].astype(object).map(as_text) for name in table.select_dtypes(exclude=["number", "bool"])}
    write_whole(path, "\ufeff" + table.assign(**texts).to_csv(index=False))  # type: ignore[arg-type]


def asset(package: str, name: str) -> str:
    """A script or a style sheet that ships with the kit."""
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")
