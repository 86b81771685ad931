"""What a running server holds: the index as it now is, and its map."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.datasets.files import INDEX_MARK
from shapeseek.index.searching import Index
from shapeseek.storage.arrays import save_arrays
from shapeseek.storage.file_state import file_state
from shapeseek.web.layout import map_of

_MAP = "map"
_log = logging.getLogger(__name__)


class Session:
    """The state that all requests share."""

    def __init__(self, path: Path, model: Path | None = None, device: str = "auto") -> None:
        self._path, self._model, self._device = path, model, device
        self._state = file_state(path / INDEX_MARK, change_time=True)
        self._index = Index(path, model=model, device=device)
        self._laying_out = threading.Lock()
        self._maps: dict[Path, Array] = {}
        self.reading = threading.Lock()  # one shape is read at a time, which bounds the memory

    @property
    def index(self) -> Index:
        """The index, which is opened anew after each update."""
        if (state := file_state(self._path / INDEX_MARK, change_time=True)) != self._state:
            with suppress(UserError, OSError):
                self._index, self._state = Index(self._path, model=self._model, device=self._device), state
        return self._index

    def map(self, index: Index) -> Array:
        """The map (n, 3) of `map_of`. It is laid out once, and kept beside the model if the index can be written."""
        folder = index.path / index.manifest.sections["model"].folder
        with self._laying_out:
            if folder not in self._maps:
                try:
                    places = np.load(folder / f"{_MAP}.npy", allow_pickle=False).reshape(len(index), 3)
                except (OSError, ValueError, EOFError):
                    places = map_of(index.model)
                    with suppress(OSError, UserError):
                        if folder.is_dir():
                            save_arrays(folder, {_MAP: places})
                self._maps = {folder: places}
            return self._maps[folder]

    def warm_up(self) -> None:
        """Load the kernels and the model, so that the first dropped file is answered as quickly as the next."""
        from shapeseek.datasets.solids import torus

        try:
            with self.reading:
                self.index.query_many([torus(1, 0.37, 14)], pictures=True)
        except UserError as error:
            _log.warning("new files cannot be searched for: %s", error)
