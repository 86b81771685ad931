"""Generated inputs. A large index holds mixtures of real descriptors, since describing so many files takes hours."""

import shutil
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape


def bumpy_ring(vertices: int) -> Shape:
    """A watertight mesh without symmetry, of about this many vertices and twice as many faces."""
    from shapeseek.datasets.solids import lathe

    around = round((3 * vertices) ** 0.5)
    across = np.linspace(0, 2 * np.pi, vertices // around, endpoint=False)
    ring = lathe(np.column_stack([3 + np.cos(across), np.sin(across)]), around)
    x, y, z = ring.vertices.T
    return Shape(ring.vertices * (1 + 0.1 * np.sin(1.3 * x + z) * np.cos(2 * y + 1))[:, None] * (1.2, 1, 1), ring.faces)


def save_ring(path: Path, vertices: int) -> None:
    save(bumpy_ring(vertices), path)


def save(shape: Shape, path: Path) -> None:
    """A name that ends in `-text` before its suffix gets the format's text form."""
    import trimesh

    path.parent.mkdir(parents=True, exist_ok=True)
    mesh, is_text = trimesh.Trimesh(shape.vertices, shape.faces, process=False), path.stem.endswith("-text")
    if path.suffix == ".ply":
        mesh.export(path, encoding="ascii" if is_text else "binary")
    else:
        mesh.export(path, file_type="stl_ascii" if is_text else None)


def copy_files(folder: Path, files: list[Path]) -> None:
    folder.mkdir(exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def mixtures(real: Array, count: int, seed: int) -> Array:
    """Each row is a blend of three real ones, plus noise of a tenth of each number's deviation."""
    random, flat = np.random.default_rng(seed), real.reshape(len(real), -1).astype(np.float32)
    rows, weights = random.integers(len(real), size=(3, count)), random.dirichlet([0.5] * 3, count).astype(np.float32)
    blend = random.standard_normal((count, flat.shape[1]), np.float32) * (0.1 * flat.std(axis=0))
    for chosen, weight in zip(rows, weights.T, strict=True):
        blend += flat[chosen] * weight[:, None]
    return blend.reshape(count, *real.shape[1:])


def distinct_measures(real: Array, count: int, first: int) -> Array:
    """Real records, with a moment that sets each repetition apart, so that none looks like a copy of another."""
    measures = np.resize(real, count)
    measures["proportions"][:, 4] += first + np.arange(count)
    return measures


def mixed_index(folder: Path, real: Path, count: int) -> None:
    """`folder`/parts has placeholder files, which `folder`/index believes that it has described."""
    from shapeseek import Index
    from shapeseek.index.contents import identify
    from shapeseek.index.descriptions import MEASURES_KEY, PARTS_KEY, Descriptions

    source = Index(real)
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "index").mkdir(parents=True)
    (folder / "index/writer.lock").touch()
    own = [source.catalogue.of_row(row)[0].content for row in range(len(source))]
    pictures = source.pictures(range(len(source)))
    with Descriptions.opened(real / "descriptions.sqlite") as known:
        values = {key: known.arrays(key, own)[0] for key in source.settings.descriptors}
    with Descriptions.opened(folder / "index/descriptions.sqlite") as descriptions:
        for first in range(0, count, 1000):
            values_of = {key: mixtures(array, 1000, first) for key, array in values.items()}
            values_of[MEASURES_KEY] = distinct_measures(source.model.sizes.measures, 1000, first)
            (folder / f"parts/{first}").mkdir(parents=True)
            for at in range(1000):
                (file := folder / f"parts/{first}/{first + at}.off").write_text(f"OFF # {first + at}")
                digest = identify(file)[1]
                descriptions.add(digest, source.settings.picture_key, pictures[at % len(own)] or b"")
                descriptions.add(digest, PARTS_KEY, b"")
                for key, array in values_of.items():
                    descriptions.add(digest, key, np.asarray(array[at]))
    Index.build(folder / "parts", folder / "index")


def joined_index(folder: Path, real: Path, fitted: Path, count: int) -> None:
    """An index without files or descriptions: mixtures of the real shapes' vectors, as `fitted` joins them."""
    from msgspec.structs import replace

    from shapeseek import Index
    from shapeseek.index.catalogue import write_catalogue
    from shapeseek.index.descriptions import Descriptions
    from shapeseek.index.entry import Entry
    from shapeseek.index.manifest import Section, write_manifest
    from shapeseek.index.sizes import Sizes
    from shapeseek.retrievers.unlabelled import UnlabelledRetriever
    from shapeseek.search.distances import unit_rows
    from shapeseek.search.neighbours import CosineSearch
    from shapeseek.storage.arrays import save_arrays

    def mixed(rows: Array, dtype: type) -> Array:
        whole: Array = np.empty((count, rows.shape[1]), dtype)
        for first in range(0, count, 10_000):
            whole[first : first + 10_000] = unit_rows(mixtures(rows, 10_000, first))
        return whole

    source, retriever = Index(real), Index(fitted).model.retriever
    assert isinstance(retriever, UnlabelledRetriever)
    own = [source.catalogue.of_row(row)[0].content for row in range(len(source))]
    with Descriptions.opened(real / "descriptions.sqlite") as known:
        values = [known.arrays(spec.key, own)[0] for spec in retriever.spec.descriptors]
    places = {kind: folder / f"{kind}-{0:016}" for kind in source.manifest.sections}
    retriever.add_vectors(mixed(retriever.joined(values), np.float32), reranked=True)
    retriever.save(places["model"])
    model = source.model
    save_arrays(places["sizes"], vars(Sizes.of(distinct_measures(model.sizes.measures, count, 0))))
    shells, graded = (mixed(kind.arrays["vectors"], np.float16) for kind in (model.shells, model.closeness))
    save_arrays(places["shells"], {"vectors": shells, "compressed": CosineSearch(shells).compressed})
    save_arrays(places["closeness"], model.closeness.arrays | {"vectors": graded})
    write_catalogue(
        places["catalogue"], [Entry(f"{row}.off", "", own[row % len(own)], row=row) for row in range(count)]
    )
    shutil.copy(real / "descriptions.sqlite", folder)
    sections = {kind: Section.of(place, source.manifest.sections[kind].descriptor) for kind, place in places.items()}
    write_manifest(folder, replace(source.manifest, sections=sections))
