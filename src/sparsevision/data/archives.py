"""Unpacking zip and tar archives: plain files only, and never outside the target folder."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from gzip import BadGzipFile
from pathlib import Path, PureWindowsPath
from typing import IO

MAX_UNPACKED_BYTES = 20 * 2**30


class BadArchiveError(ValueError):
    """The message is a phrase to stand after the archive's name."""


def unpack(archive: Path, target: Path) -> None:
    total = 0
    try:
        for name, size, content in (
            _zip_members(archive) if archive.suffix == ".zip" else _tar_members(archive)
        ):
            path = PureWindowsPath(name)  # knows both kinds of slash, and drives
            if path.anchor or ".." in path.parts:
                raise BadArchiveError(f"would unpack {name!r} outside its folder")
            total += size
            if total > MAX_UNPACKED_BYTES:
                raise BadArchiveError(f"would unpack to more than {MAX_UNPACKED_BYTES:,} bytes")
            file = target.joinpath(*path.parts)
            file.parent.mkdir(parents=True, exist_ok=True)
            with content, file.open("wb") as output:
                shutil.copyfileobj(content, output)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, BadGzipFile, EOFError, RuntimeError) as error:
        raise BadArchiveError("is damaged or cut short") from error


def _zip_members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            if not member.is_dir():
                yield member.filename, member.file_size, opened.open(member)


def _tar_members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with tarfile.open(archive) as opened:
        for member in opened:
            if member.issym() or member.islnk():
                raise BadArchiveError(f"holds the link {member.name!r}, which could lead outside its folder")
            if content := opened.extractfile(member):
                yield member.name, member.size, content
