"""Reading and writing users' files."""

import io
import os
import uuid
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from catan_lab.errors import CatanError, LimitError, ReadError, quote

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | os.PathLike[str]

_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet may run a cell that starts so


def check_path(name: str, value: object) -> Path:
    """`value` as a Path, if it can name a file or a folder. It need not exist."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str):
        raise ReadError(f"{name} must be the name of a file or folder, as a text or a Path, not {quote(value)}")
    if "\0" in text:
        raise ReadError(f"{name} holds a NUL character, which no file name can: {quote(text)}")
    return Path(text)


def check_suffix(path: object, suffixes: Sequence[str]) -> str:
    """The ending of a file's name, in lower case, if it is one of these."""
    target = check_path("path", path)
    if target.suffix.lower() not in suffixes:
        raise ReadError(f"cannot save as {quote(target.name)}: change the suffix to {' or '.join(suffixes)}")
    return target.suffix.lower()


def read_text(path: FilePath, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` characters."""
    source = check_path("path", path)
    try:
        with source.open("rb") as file:
            text = _read_utf8(file, str(path), limit + 1)
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}; check the name and the folder") from None
    if len(text) > limit:
        raise LimitError(f"{path} is over the limit of {limit:,} characters; check that it is the right file")
    return text


def decode_text(content: bytes, name: str) -> str:
    """The text of an uploaded file, as `read_text` would give it."""
    return _read_utf8(io.BytesIO(content), name)


def _read_utf8(file: BinaryIO, name: str, most_characters: int | None = None) -> str:
    not_utf8 = f'{name} is not UTF-8 text; save it again with the encoding "UTF-8" (in a spreadsheet, "CSV UTF-8")'
    try:
        with io.TextIOWrapper(file, encoding="utf-8-sig") as reader:
            text = reader.read(most_characters)
    except UnicodeDecodeError:
        raise ReadError(not_utf8) from None
    if "\0" in text:  # as in UTF-16, which can pass for UTF-8
        raise ReadError(not_utf8)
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
    text_columns = table.select_dtypes(exclude=["number", "bool"])
    escaped: dict[Any, pd.Series] = {name: table[name].astype(object).map(_escape_formula) for name in text_columns}
    write_whole(path, _BYTE_ORDER_MARK + table.assign(**escaped).to_csv(index=False))


def _escape_formula(cell: object) -> object:
    if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def asset(package: str, name: str) -> str:
    """A script or a style sheet that ships with the kit."""
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")
