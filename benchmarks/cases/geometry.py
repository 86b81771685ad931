"""Reading, distance fields and spectra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cases.harness import Place, Row, Run, command, isolated, timed, worst
from cases.inputs import bumpy_ring, copy_files, save, save_ring
from shapeseek.core.arrays import Array

_FORMATS = {
    "OFF": ".off",
    "OBJ": ".obj",
    "text STL": "-text.stl",
    "text PLY": "-text.ply",
    "STL": ".stl",
    "PLY": ".ply",
}


def reading(place: Place) -> Iterator[Row]:
    small = place.made("formats", _convert, place.sample("psb", 30))
    for name, ending in _FORMATS.items():
        large = place.made(f"ring{ending}", save_ring, 250_000)
        inputs = {"30 PSB meshes": [small / f"{at}{ending}" for at in range(30)], "500,000 faces": [large]}
        for what, files in inputs.items():
            # libigl is the fastest reader of OFF that we know of, and trimesh of the other formats.
            library = "libigl" if name == "OFF" else "trimesh"
            target = 1 if name in ("OFF", "STL", "PLY") else 3
            for work, cleaned in {"Read and clean": True, **({"Only read": False} if name == "OFF" else {})}.items():
                ours, peer = (isolated(_read, files, reader, cleaned) for reader in ("ours", library))
                error = worst(np.divide(ours.answer, peer.answer) - 1)
                answers = f"areas within {error:.0e}"
                yield Row(
                    f"{work} {name}, {what}", "Python", ours, answers, (library, peer), target, agrees=error < 1e-3
                )


def fields(place: Place) -> Iterator[Row]:
    meshes = place.sample("modelnet10", 5) + place.sample("psb", 5)
    for what, files in {
        "10 real meshes": meshes,
        "500,000 faces": [place.made("ring.ply", save_ring, 250_000)],
    }.items():
        ours, peer = (isolated(_fields, files, is_ours) for is_ours in (True, False))
        errors = np.abs(np.abs(ours.answer) - np.abs(peer.answer)).reshape(len(files), -1)
        mean, most = errors.mean(axis=1).max(), errors.max()
        answers = f"error {mean:.2f} cell, {most:.2f} at most"
        yield Row(
            f"128³ distance field, {what}",
            "Python",
            ours.each(len(files)),
            answers,
            ("Open3D", peer.each(len(files))),
            20,
            agrees=mean <= 0.25 and most <= 1,
        )


def describing(place: Place) -> Iterator[Row]:
    from shapeseek.storage.store import read_store

    files = place.sample("modelnet10", 1000)
    peer, runs = isolated(_peer_fourier, files[:12]), {}
    for count, jobs in ((12, 2), (1000, 2), (1000, 1)):
        folder, store = place.made(f"modelnet-{count}", copy_files, files[:count]), place.work / "fourier.h5"
        ours = runs[jobs] = command(
            "shapeseek", "describe", folder, "--descriptor", "fourier", "-o", store, "-j", jobs
        ).each(count)
        found = read_store(store, "descriptors")
        rows = found.with_ids(np.array([str(folder / file.name) for file in files[:12]])).values
        likeness = np.median([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(rows, peer.answer, strict=True)])
        if jobs == 2:
            yield Row(
                f"`describe` Fourier, each of {count:,} meshes",
                "command",
                ours,
                f"correlation {likeness:.4f}",
                ("Open3D and NumPy", peer.each(12)),
                15,
            )
            values = found.values
    is_same = bool(np.array_equal(values, found.values))
    yield Row(
        "The same on two cores against one",
        "command",
        runs[2],
        "identical" if is_same else "differ",
        ("one core", runs[1]),
        1.8,
        agrees=is_same,
    )


def spectra(place: Place) -> Iterator[Row]:
    for vertices in (10_000, 100_000):
        ours, peer = (isolated(_spectrum, vertices, is_ours) for is_ours in (True, False))
        error = worst(ours.answer / peer.answer - 1)
        yield Row(
            f"ShapeDNA, {vertices:,} vertices",
            "Python",
            ours,
            f"within {error:.0e}",
            ("LaPy", peer),
            2,
            agrees=error < 1e-4,
        )


def _convert(folder: Path, files: list[Path]) -> None:
    from shapeseek.meshes.reading import read_shape

    for at, file in enumerate(files):
        for ending in _FORMATS.values():
            save(read_shape(file), folder / f"{at}{ending}")


def _read(files: list[Path], reader: str, cleaned: bool) -> Run:
    def by_us(file: Path) -> float:
        from shapeseek.meshes.formats import off
        from shapeseek.meshes.reading import read_shape

        return float((read_shape(file) if cleaned else off.parse(file.read_bytes())).areas.sum())

    def by_libigl(file: Path) -> float:
        import igl

        vertices, faces = igl.read_triangle_mesh(file)
        if cleaned:
            vertices, _, _, faces = igl.remove_duplicate_vertices(
                vertices, faces, 1e-6 * np.ptp(vertices, axis=0).max()
            )
            faces = igl.unique_simplices(faces[igl.doublearea(vertices, faces) > 0])[0]
            vertices, faces = igl.remove_unreferenced(vertices, faces)[:2]
        return float(igl.doublearea(vertices, faces).sum() / 2)

    def by_trimesh(file: Path) -> float:
        import trimesh

        mesh = trimesh.load_mesh(file)  # which welds
        mesh.update_faces(mesh.nondegenerate_faces(1e-12) & mesh.unique_faces())
        mesh.remove_unreferenced_vertices()
        return float(mesh.area)

    read = {"ours": by_us, "trimesh": by_trimesh, "libigl": by_libigl}[reader]
    read(files[0])
    return timed(lambda: [read(file) for file in files], 3 if len(files) > 1 else 1)


def _open3d_field(vertices: Array, faces: Array, nodes: Array) -> Array:
    import open3d

    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(*map(open3d.core.Tensor, (vertices.astype("f4"), faces.astype("u4"))))
    return scene.compute_signed_distance(open3d.core.Tensor(nodes)).numpy()


def _nodes() -> Array:
    return np.moveaxis(np.indices((128,) * 3, dtype=np.float32), 0, -1).copy()


def _fields(files: list[Path], is_ours: bool) -> Run:
    """Open3D takes both cores for one field, and we take one."""
    from shapeseek.geometry.distance_field import distance_field, in_cells
    from shapeseek.meshes.reading import read_shape

    shapes, nodes, small = [in_cells(read_shape(file)) for file in files], _nodes(), bumpy_ring(100)
    distance_field(small) if is_ours else _open3d_field(small.vertices, small.faces, nodes[:1])
    run = timed(
        lambda: [
            distance_field(item) if is_ours else _open3d_field(item.vertices, item.faces, nodes) for item in shapes
        ]
    )
    return Run(run.seconds, np.array(run.answer)[:, ::3, ::3, ::3])


def _peer_fourier(files: list[Path]) -> Run:
    import open3d  # noqa: F401 - its import is not timed
    import trimesh

    def describe(file: Path) -> Array:
        mesh = trimesh.load_mesh(file)
        vertices = (mesh.vertices - mesh.bounds.mean(axis=0)) * 124 / mesh.extents.max() + 63.5
        spectrum = np.fft.fftshift(np.fft.fftn(_open3d_field(vertices, mesh.faces, nodes), norm="forward"))
        return np.abs(spectrum[56:72, 56:72, 56:72]) / 64

    nodes = _nodes()
    return timed(lambda: [describe(file) for file in files])


def _spectrum(vertices: int, is_ours: bool) -> Run:
    import lapy

    from shapeseek.descriptors.shapedna import shapedna

    def by_lapy(shape: Any) -> Array:
        mesh = lapy.TriaMesh(shape.vertices, shape.faces)
        return lapy.Solver(mesh).eigs(51)[0][1:] * mesh.area()

    solve = (lambda shape: shapedna(shape, count=50, divide_by_rank=False)) if is_ours else by_lapy
    solve(bumpy_ring(1000))
    return timed(lambda: solve(bumpy_ring(vertices)), 3 if vertices < 50_000 else 1)


CASES = (reading, fields, describing, spectra)
