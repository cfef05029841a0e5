"""Writes a draft's changed files, to a folder or in place. Either all are written, or none."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.documents.applying.draft import Draft
from citewalk.documents.applying.layout import companions, layout
from citewalk.documents.applying.reading import check_unchanged

Undo = list[Callable[[], object]]


def save_copy(draft: Draft, changed: Mapping[Path, bytes], folder: Path) -> dict[Path, Path]:
    """Writes the whole draft below a folder, and gives each file's path there.

    It replaces no file, so one that is there already must have the same content.
    """
    contents = {**draft.files, **changed}
    places = layout(draft, [*contents, *companions(draft)])
    copies = {file: folder / place for file, place in places.items()}
    with _all_or_none() as undo:
        lacking = {
            copy: file
            for file, copy in copies.items()
            if not _is_there(file, contents.get(file), copy, folder)
        }
        check_unchanged(draft)
        for copy, file in lacking.items():
            _make_folder(copy.parent, undo)
            with copy.open("xb") as written:
                undo.append(copy.unlink)
                if file in contents:
                    written.write(contents[file])
                else:
                    with file.open("rb") as source:
                        shutil.copyfileobj(source, written)
    return copies


def save_in_place(draft: Draft, changed: Mapping[Path, bytes]) -> list[Path]:
    """Replaces each file atomically, through any link to it, and gives the backups."""
    backups, ready = [], {}
    with _all_or_none() as undo:
        for file, content in changed.items():
            real = file.resolve()
            if file not in draft.files:
                _make_folder(real.parent, undo)
                _create(real, content, None, undo)
                continue
            if not os.access(real, os.W_OK):
                raise InvalidInputError(f"{file} is read-only, so nothing was written.")
            backups.append(backup := _free_name(real if file.is_symlink() else file))
            _create(backup, draft.files[file], real, undo)
            temporary = Path(tempfile.mkdtemp(prefix=".citewalk-", dir=real.parent))
            undo.append(temporary.rmdir)
            _create(temporary / real.name, content, real, undo)
            ready[file] = real, temporary, backup
        check_unchanged(draft)
        # Entries go first: if the machine stops here, unused ones do no harm.
        for file in sorted(ready, key=lambda it: it in draft.sources):
            real, temporary, backup = ready[file]
            (temporary / real.name).replace(real)
            undo.append(partial(backup.replace, real))
    for _, temporary, _ in ready.values():
        shutil.rmtree(temporary, ignore_errors=True)
    return backups


@contextmanager
def _all_or_none() -> Iterator[Undo]:
    """A stack of steps that undo the writing, which run only if it fails or is interrupted."""
    undo: Undo = []
    try:
        yield undo
    except BaseException as error:
        outcome = "Nothing was changed."
        try:
            for step in reversed(undo):
                step()
        # The later steps would delete backups that are still needed.
        except OSError as failure:
            outcome = f"{failure.filename} could not be put back or removed. Keep any .bak file."
        if isinstance(error, OSError):
            name = error.filename2 or error.filename or "the files"
            raise InvalidInputError(f"Cannot write {name}: {error.strerror}. {outcome}") from None
        raise


def _is_there(file: Path, content: bytes | None, copy: Path, folder: Path) -> bool:
    """Whether the copy exists already. Raises InvalidInputError if something else is in its way."""
    if not os.path.lexists(copy):
        if not copy.resolve().is_relative_to(folder.resolve()):
            raise InvalidInputError(f"{copy} would be outside {folder}, by way of a link.")
        return False
    if copy.is_file():
        if filecmp.cmp(file, copy, False) if content is None else copy.read_bytes() == content:
            return True
        if file.exists() and copy.samefile(file):
            raise InvalidInputError(
                f"{copy} is the original. Choose another folder, or apply in place."
            )
    raise InvalidInputError(
        f"{copy} exists with other content, so nothing was written. Remove it, or choose another "
        "folder."
    )


def _make_folder(folder: Path, undo: Undo) -> None:
    for it in (*reversed(folder.parents), folder):
        if not it.is_dir():
            it.mkdir()
            undo.append(it.rmdir)


def _create(file: Path, content: bytes, like: Path | None, undo: Undo) -> None:
    """Writes a new file, with the permissions and if possible the owner of the one it is `like`."""
    with file.open("xb") as written:
        undo.append(partial(file.unlink, missing_ok=True))
        if like:
            with suppress(OSError, AttributeError):
                os.chown(file, like.stat().st_uid, like.stat().st_gid)
            shutil.copymode(like, file)
        written.write(content)
        written.flush()
        os.fsync(written.fileno())


def _free_name(file: Path) -> Path:
    names = (file.with_name(f"{file.name}.bak{f'.{it}' * bool(it)}") for it in count())
    return next(it for it in names if not os.path.lexists(it))
