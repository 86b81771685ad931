"""From the shapes of a CAD file, and of the files that it links to, to its parts and their placements."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from OCP.TopoDS import TopoDS_Shape

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes import limits
from shapeseek.meshes.assembly import Assembly, Part, RefusedPart, joined
from shapeseek.meshes.formats.cad.exact import exact_measures
from shapeseek.meshes.formats.cad.healing import fault_of, healed
from shapeseek.meshes.formats.cad.iges import read_iges
from shapeseek.meshes.formats.cad.links import STEP_SUFFIXES, resolve_link
from shapeseek.meshes.formats.cad.step import StepFile, Structure
from shapeseek.meshes.formats.cad.tessellation import Tessellation, tessellate
from shapeseek.meshes.formats.cad.topology import Definition, Kind, children, compound_of, matrix_of
from shapeseek.meshes.shape import Shape

_ONCE = np.eye(4)[None]


@dataclass(eq=False)
class _Product:
    """The bodies that one product has itself, apart from its components, or else the `fault` that it is refused for."""

    name: str
    bodies: list[Tessellation] = field(default_factory=list)
    fault: str = ""


_Placed = dict[_Product, Array]  # the placements (n, 4, 4) of each product


def read_cad(path: Path, root: Path) -> Assembly:
    """The parts of a STEP or IGES file. This loads Open CASCADE."""
    try:
        placed = _Files(root).products(path.resolve(), path.parent)
    except RecursionError as error:
        raise ShapeError("damaged: its assemblies are nested without end") from error
    refused = [RefusedPart(item.name, len(places), item.fault) for item, places in placed.items() if item.fault]
    sound = {item: places for item, places in placed.items() if not item.fault}
    if not placed:
        raise ShapeError("no geometry: it holds no surface")
    assembly = Assembly([_part(item, places) for item, places in sound.items()], 1.0, refused)
    if refused or sum(part.count * len(part.shape.faces) for part in assembly.parts) > limits.MOST_FACES:
        return assembly
    if len(sound) == 1 and np.isclose(np.abs(np.linalg.det(assembly.parts[0].placements)).sum(), 1):
        return replace(assembly, exact=assembly.parts[0].shape.exact)
    bodies = [(body, places) for item, places in sound.items() for body in item.bodies]
    return replace(assembly, exact=exact_measures(assembly.whole(), bodies))


def _part(product: _Product, placements: Array) -> Part:
    def shape_of(bodies: list[Tessellation]) -> Shape:
        mesh = joined([body.mesh for body in bodies])
        return Shape(mesh.vertices, mesh.faces, 1.0, exact_measures(mesh, [(body, _ONCE) for body in bodies]))

    solids = [shape_of([body]) for body in product.bodies] if len(product.bodies) > 1 else []
    return Part(product.name, shape_of(product.bodies), placements, solids)


class _Files:
    """Reads each file of a linked assembly once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[Path, _Placed | None] = {}  # None while a file is being read

    def products(self, path: Path, folder: Path) -> _Placed:
        """The products of the file at a resolved path. Its links start from `folder`."""
        if path not in self._read:
            self._read[path] = None
            try:
                self._read[path] = self._products(path, folder)
            except ShapeError:
                del self._read[path]
                raise
        if (found := self._read[path]) is None:
            raise ShapeError("it links to itself")
        return found

    def linked(self, name: str, link: str, folder: Path) -> _Placed:
        """The products in the file that defines the product `name`."""
        target = resolve_link(link, folder, self._root)
        try:
            if not link.strip().lower().endswith(STEP_SUFFIXES):
                raise ShapeError("it is not a STEP file")
            if not (target and target.is_file()):
                raise ShapeError("it is missing, or outside the folder")
            limits.check_bytes(target.stat().st_size)
            found = self.products(target, target.parent)
        except (ShapeError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            return {_Product(name, fault=f"the linked file {link} cannot be read: {cause}"): _ONCE}
        # The assembly's name for a part is the one that its users know, and the part's own file may have none.
        return {replace(item, name=name): at for item, at in found.items()} if name and len(found) == 1 else found

    def _products(self, path: Path, folder: Path) -> _Placed:
        if path.suffix.lower() in (".iges", ".igs"):
            return _Walk(read_iges(path), self, folder).products()
        file = StepFile(path)
        try:
            return _Walk(file.structure(), self, folder, cache(file.mend_arcs)).products()
        except _WrongArcsError:
            (file := StepFile(path)).mend_arcs()
            return _Walk(file.structure(), self, folder).products()


class _WrongArcsError(Exception):
    """A body is faulty, and its file has arcs that run the wrong way. The file must be built again without them."""


class _Walk:
    """Finds the products among the shapes of one file. Each is visited and meshed once, however often it is placed."""

    def __init__(
        self, structure: Structure, files: _Files, folder: Path, has_wrong_arcs: Callable[[], bool] = lambda: False
    ) -> None:
        self._structure, self._files, self._folder = structure, files, folder
        self._visited: dict[Definition, _Placed] = {}
        self._has_wrong_arcs = has_wrong_arcs

    def products(self) -> _Placed:
        """All products that have faces or a fault. Hidden geometry is left out, unless there is no other."""
        found = self._product(Definition(compound_of(self._structure.roots)))
        if not found and self._structure.hidden:
            return _Walk(
                replace(self._structure, hidden=set()), self._files, self._folder, self._has_wrong_arcs
            ).products()
        return found | {_Product("without a name", fault=cause): _ONCE for cause in self._structure.lost[:1]}

    def _product(self, definition: Definition) -> _Placed:
        if definition in self._visited:
            return self._visited[definition]
        name, places = self._structure.products.get(definition, ""), defaultdict(list)
        own, bodies, count = _Product(name), [], 0
        for shape in self._contents(definition.shape, own):
            if (component := Definition(shape)) == definition or component not in self._structure.products:
                bodies.append(shape)
                continue
            for product, inner in self._product(component).items():
                places[product].append(matrix_of(shape.Location()) @ inner)
                limits.check_placements(count := count + len(inner))
        self._mesh(bodies, own)
        found = {own: _ONCE} if own.bodies or own.fault else {}
        found |= {product: np.concatenate(items) for product, items in places.items()}
        if not found and (link := self._structure.links.get(definition)):
            found = self._files.linked(name, link, self._folder)
        self._visited[definition] = found
        return found

    def _contents(self, shape: TopoDS_Shape, own: _Product, is_product: bool = True) -> Iterator[TopoDS_Shape]:
        """The components and the visible bodies of a product. Damage to any of its own shapes is noted in `own`."""
        definition = Definition(shape)
        if definition in self._structure.hidden:
            return
        if not is_product and definition in self._structure.products:
            yield shape
            return
        own.fault = own.fault or self._structure.damaged.get(definition, "")
        if shape.ShapeType() in (Kind.TopAbs_COMPOUND, Kind.TopAbs_COMPSOLID):
            for child in children(shape):
                yield from self._contents(child, own, False)
        elif shape.ShapeType() in (Kind.TopAbs_SOLID, Kind.TopAbs_SHELL, Kind.TopAbs_FACE):
            yield shape

    def _mesh(self, shapes: list[TopoDS_Shape], product: _Product) -> None:
        """Each solid is a body, and all surfaces that bound no solid are one more."""
        solids = [shape for shape in shapes if shape.ShapeType() == Kind.TopAbs_SOLID]
        sheets = [shape for shape in shapes if shape.ShapeType() != Kind.TopAbs_SOLID]
        for body in solids + ([compound_of(sheets)] if sheets else []):
            if product.fault:
                return
            found: Tessellation | None = tessellate(body)
            if found and (fault := fault_of(found)):
                if self._has_wrong_arcs():
                    raise _WrongArcsError
                found = healed(found)
                product.fault = "" if found else fault
            product.bodies += [found] if found and len(found.mesh.faces) else []
