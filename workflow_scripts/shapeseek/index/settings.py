"""What an index was made with. An update keeps all that it is not told to change."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

GIVEN = "given"  # labels that came from a program, and live in the catalogue


def key_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Settings:
    blueprint: dict[str, Any]
    method: str | None = None  # None: the default for the other settings
    labels: str | None = None  # "folders", "given", or a file, relative to the collection if it lies within it
    up: str | None = None
    units: str | None = None
    exclude: tuple[str, ...] = ()
    model: str = ""  # a folder with the pretrained model, instead of the download
    weights: str = ""  # the SHA-256 of that model's weights

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Settings":
        return replace(cls(**fields), exclude=tuple(fields["exclude"]))

    @property
    def picture_key(self) -> str:
        return f"thumbnail-{self.up or 'z'}"

    def call(self, descriptor: str) -> dict[str, Any]:
        call = self.blueprint["calls"][descriptor]
        is_moved = self.model and "model" in call["settings"]
        return call | {"settings": call["settings"] | {"model": self.model}} if is_moved else call

    def key(self, descriptor: str) -> str:
        """Under which its values are kept. A model counts by its weights, wherever they lie."""
        call = self.blueprint["calls"][descriptor]
        identity = {"model": self.weights, "revision": ""} if "model" in call["settings"] else {}
        return f"{descriptor}-{key_of([call['function'], call['settings'] | identity])}"

    def keyed_calls(self) -> dict[str, dict[str, Any]]:
        return {self.key(name): self.call(name) for name in self.blueprint["calls"]}

    def optional_keys(self) -> set[str]:
        """Those that a point cloud may lack: all but the method's first."""
        return self.keyed_calls().keys() - {self.key(self.blueprint["ingredients"][0]["descriptor"])}
