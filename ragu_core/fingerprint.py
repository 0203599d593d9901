"""Telling whether a checkpoint, or any other file, has changed."""

import hashlib
from pathlib import Path

_PIECES, _PIECE_BYTES = 2048, 8192


def fingerprint(path: Path) -> str:
    """Of a file, or of those directly in a folder.

    A large policy would take many seconds to read, so past 16 MiB a file is sampled. The samples
    are spread evenly, since fine-tuning may leave both of its ends as they were.
    """
    digest = hashlib.sha256()
    for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
        size = file.stat().st_size
        with file.open("rb") as stream:
            if size <= _PIECES * _PIECE_BYTES:
                digest.update(stream.read())
                continue
            for piece in range(_PIECES):
                stream.seek(piece * (size - _PIECE_BYTES) // (_PIECES - 1))
                digest.update(stream.read(_PIECE_BYTES))
    return digest.hexdigest()
