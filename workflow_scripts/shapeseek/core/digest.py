"""Short digests that name a set of settings."""

import hashlib
import json

import msgspec


def digest(value: object) -> str:
    """Sixteen hexadecimal digits for anything that JSON can hold, dataclasses and structs included."""
    text = json.dumps(msgspec.to_builtins(value, enc_hook=str), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
