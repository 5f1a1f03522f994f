"""Writing results to disk: checked before the work, and all or nothing after it."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from diabcore.errors import InputError


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    for output in outputs:
        folder = next(parent for parent in output.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{folder} is a file, not a folder.")
        if output.exists() and not output.is_file():
            raise InputError(f"{output} is a folder or a device, so a file cannot be written there.")
        if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
            raise InputError(f"{output} is also an input. Choose another --out.")
        if not os.access(folder, os.W_OK | os.X_OK) or (output.exists() and not os.access(output, os.W_OK)):
            raise InputError(f"You may not write to {output}. Choose another --out.")


def write_all(files: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """Nothing is replaced until everything is on the disk. A file that exists keeps its permissions."""
    contents = {path.resolve(): content for path, content in files.items()}
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(0o600 if path.exists() else 0o666)
            with draft.open("wb") as file:
                content = contents[path]
                file.writelines([content] if isinstance(content, bytes) else content)
            if path.exists():
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
