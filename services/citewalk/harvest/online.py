"""Where `--online` keeps a corpus when the user names no folder."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from citewalk.bibliography.entry import Entry
from citewalk.corpus.store import Corpus
from citewalk.errors import CorpusError
from citewalk.harvest.entries import digest, fingerprint, is_usable, searchable_texts
from citewalk.harvest.settings import Settings

LEAST_SHARED = 0.5
_MEMBERS = "entries.txt"


def online_home() -> Path:
    """One for each server, since another's ids may mean other works."""
    return user_cache_path("citewalk") / "online" / digest(str(Settings.from_environment().url))


def online_corpus(entries: Sequence[Entry], texts: Sequence[str] = ()) -> Corpus:
    """The folder of the most similar earlier bibliography, or else a new one."""
    members = {fingerprint(entry) for entry in entries if is_usable(entry)}
    members = members or set(map(digest, searchable_texts(texts)))
    home = online_home()
    earlier = {path.parent: _read_members(path) for path in sorted(home.glob(f"*/{_MEMBERS}"))}
    similar = [
        folder
        for folder, theirs in earlier.items()
        if len(members & theirs) >= max(1, LEAST_SHARED * min(len(members), len(theirs)))
    ]
    folder = max(
        similar, key=lambda it: len(members & earlier[it]), default=home / digest(sorted(members))
    )
    if unlisted := members - earlier.get(folder, set()):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / _MEMBERS).open("a", encoding="ascii") as file:
                file.writelines(f"{member}\n" for member in sorted(unlisted))
        except OSError as error:
            raise CorpusError(
                f"Cannot write to {folder}: {error.strerror}. Name a folder with --corpus."
            ) from None
    return Corpus(folder)


def _read_members(path: Path) -> set[str]:
    with suppress(OSError):
        return set(path.read_text("ascii", errors="replace").split())
    return set()
