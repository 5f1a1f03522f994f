"""A file's name and bytes."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def key(self) -> tuple[str, str]:
        """What a stage knows it by. The name counts, since its ending tells the format."""
        return self.name, self.digest
