"""Write files whole or not at all."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from genedial.errors import InputError


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file, or leave every one as it was.

    Missing folders are made. A file that is replaced keeps its permissions, and a symbolic link
    keeps pointing at it. Devices and pipes, which cannot be taken back, are written last.
    """
    paths = {Path(path).expanduser(): content for path, content in files.items()}
    streams = [path for path in paths if is_stream(path)]
    staged: list[tuple[Path, Path]] = []
    try:
        with ExitStack() as tidy, ExitStack() as undo:
            for path in paths:
                if path not in streams:
                    staged.append((path, _stage(real_path(path), paths[path], undo)))
            for path, draft in staged:
                _swap(draft, real_path(path), tidy, undo)
            for path in streams:
                _send(path, paths[path])
            undo.pop_all()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def real_path(path: Path) -> Path:
    """The file that a path leads to, through any links."""
    return Path(os.path.realpath(path))


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    found = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", str(path))
    return int(found[1]) if found else {"/dev/stdout": 1, "/dev/stderr": 2}.get(str(path))


def is_stream(path: Path) -> bool:
    """/dev/stdout counts even when the shell has sent it to a file, which must not be replaced."""
    special = os.access(path, os.F_OK) and not (path.is_file() or path.is_dir())
    return special or _descriptor(path) is not None


def _send(path: Path, content: bytes) -> None:
    sys.stdout.flush()
    descriptor = _descriptor(path)
    with path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as stream:
        stream.write(content)


def _beside(target: Path) -> Path:
    return target.with_name(f".genedial-{secrets.token_hex(8)}")


def _stage(target: Path, content: bytes, undo: ExitStack) -> Path:
    """Write the content beside its target, where renaming it is one step."""
    if target.is_dir():
        raise OSError("it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_remove, folder)
    draft = _beside(target)
    undo.callback(_remove, draft)
    draft.write_bytes(content)
    if target.exists():
        shutil.copymode(target, draft)
    return draft


def _swap(draft: Path, target: Path, tidy: ExitStack, undo: ExitStack) -> None:
    """Put the draft in place, and keep the old file until all the others are in place too."""
    if target.exists():
        old = _beside(target)
        tidy.callback(_remove, old)
        try:
            old.hardlink_to(target)
        except OSError:  # not every file system has hard links
            shutil.copy2(target, old)
        draft.replace(target)
        undo.callback(old.replace, target)
    else:
        draft.replace(target)
        undo.callback(_remove, target)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
