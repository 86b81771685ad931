"""The product structure of one STEP file: its products, their links to other files, and what is hidden or lost."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.StepBasic import StepBasic_ProductDefinition
from OCP.STEPConstruct import STEPConstruct, STEPConstruct_ExternRefs, STEPConstruct_ValidationProps
from OCP.STEPControl import STEPControl_Reader
from OCP.StepRepr import StepRepr_Representation, StepRepr_RepresentationItem
from OCP.StepShape import (
    StepShape_BrepWithVoids,
    StepShape_ConnectedFaceSet,
    StepShape_EdgeLoop,
    StepShape_ManifoldSolidBrep,
    StepShape_ShapeRepresentation,
    StepShape_ShellBasedSurfaceModel,
)
from OCP.StepVisual import (
    StepVisual_ContextDependentOverRidingStyledItem,
    StepVisual_Invisibility,
    StepVisual_PresentationLayerAssignment,
    StepVisual_PresentationStyleByContext,
    StepVisual_StyledItem,
)
from OCP.TopoDS import TopoDS_Shape

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.cad.arcs import mend_arcs
from shapeseek.meshes.formats.cad.links import STEP_SUFFIXES
from shapeseek.meshes.formats.cad.topology import Definition


@dataclass
class Structure:
    """What Open CASCADE made of a CAD file. The dictionaries say more about some of the shapes within `roots`."""

    roots: list[TopoDS_Shape]
    products: dict[Definition, str] = field(default_factory=dict)  # their names
    links: dict[Definition, str] = field(default_factory=dict)  # the names of the files that define products
    damaged: dict[Definition, str] = field(default_factory=dict)  # why the shape lacks something that the file has
    hidden: set[Definition] = field(default_factory=set)
    lost: list[str] = field(default_factory=list)  # why something has no shape at all


class StepFile:
    """A parsed STEP file."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        if b"ISO-10303-21" not in data[:4096]:
            raise ShapeError("not a mesh: no STEP header")
        if b"END-ISO-10303-21" not in data[-65536:]:  # Open CASCADE would convert as much as it can without complaint
            raise ShapeError("cut short, or not STEP: its last line is missing")
        self._reader = STEPControl_Reader()
        if self._reader.ReadStream("file", io.BytesIO(data)) != IFSelect_ReturnStatus.IFSelect_RetDone:
            raise ShapeError("no geometry: it is damaged STEP")
        self.mend_arcs(thoroughly=False)

    def mend_arcs(self, thoroughly: bool = True) -> bool:
        """Mend the arcs that run the wrong way, and say whether there were any. The plain cases are mended at once."""
        try:
            return mend_arcs(self._entities(StepShape_EdgeLoop), thoroughly) > 0
        except AttributeError:  # a loop lacks an edge or a vertex, so the file has worse faults
            return False

    def structure(self) -> Structure:
        """Build the file's shapes, in millimetres."""
        reader = self._reader
        reader.TransferRoots()
        found = Structure([reader.Shape(at) for at in range(1, reader.NbShapes() + 1)])
        product_shape = STEPConstruct_ValidationProps(reader.WS()).GetPropShape
        for definition in self._entities(StepBasic_ProductDefinition):
            if not (shape := product_shape(definition)).IsNull():
                found.products.setdefault(Definition(shape), _product_name(definition))
        (references := STEPConstruct_ExternRefs(reader.WS())).LoadExternRefs()
        for at in range(1, references.NbExternRefs() + 1):
            if (definition := references.ProdDef(at)) and not (shape := product_shape(definition)).IsNull():
                name = references.FileName(at)
                if Definition(shape) not in found.links or name.strip().lower().endswith(STEP_SUFFIXES):
                    found.links[Definition(shape)] = name
        found.hidden = {hidden for item in self._hidden_items() if (hidden := self._shape(item))}
        for representation in self._entities(StepShape_ShapeRepresentation):
            self._note_losses(representation, found)
        return found

    def _entities(self, kind: Any) -> list[Any]:
        (entities := self._reader.Model().Entities()).SelectType(kind.get_type_descriptor_s(), True)
        listed = entities.Content()
        return [listed.Value(at) for at in range(1, listed.Length() + 1)]

    def _shape(self, item: object) -> Definition | None:
        """What was built from a solid, a shell or a face, if anything."""
        if not isinstance(item, StepRepr_RepresentationItem):
            return None
        shape = STEPConstruct.FindShape_s(self._reader.WS().TransferReader().TransientProcess(), item)
        return None if shape.IsNull() else Definition(shape)

    def _hidden_items(self) -> Iterator[object]:
        """What is hidden wherever it is used. A part that an assembly hides in just one place is still its part."""
        lists = self._entities(StepVisual_Invisibility)
        waiting = [
            item.InvisibleItemsValue(at).Value() for item in lists for at in range(1, item.NbInvisibleItems() + 1)
        ]
        while waiting:
            item = waiting.pop()
            if isinstance(item, StepVisual_PresentationLayerAssignment):
                waiting += [item.AssignedItemsValue(at).Value() for at in range(1, item.NbAssignedItems() + 1)]
            elif isinstance(item, StepRepr_Representation):
                waiting += _items(item)
            elif not isinstance(item, StepVisual_StyledItem):
                yield item
            elif not _is_for_one_place(item):
                yield item.Item()

    def _note_losses(self, representation: StepShape_ShapeRepresentation, found: Structure) -> None:
        """Open CASCADE drops the faces and the bodies that it cannot build, without a word."""
        kinds = StepShape_ManifoldSolidBrep | StepShape_ShellBasedSurfaceModel
        bodies = [item for item in _items(representation) if isinstance(item, kinds)]
        shapes = [self._shape(body) for body in bodies]
        for body, shape in zip(bodies, shapes, strict=True):
            faces = [shell.CfsFacesValue(at) for shell in _shells(body) for at in range(1, shell.NbCfsFaces() + 1)]
            lacking = next((at for at, face in enumerate(faces, 1) if not self._shape(face)), None)
            if shape and not lacking:
                continue
            cause = f"face {lacking} of {len(faces)} is damaged" if shape else "one of its bodies is damaged"
            if holder := shape or next(filter(None, shapes), None):
                found.damaged.setdefault(holder, f"{cause}, and cannot be built")
            elif self._was_tried(representation):
                found.lost.append(f"{cause}, and cannot be built")

    def _was_tried(self, entity: object) -> bool:
        """Whether any product uses the entity. OCP's look-ups do not recognise an entity, so the list is searched."""
        process = self._reader.WS().TransferReader().TransientProcess()
        return any(process.Mapped(at) is entity for at in range(1, process.NbMapped() + 1))


def _items(representation: StepRepr_Representation) -> list[object]:
    return [representation.ItemsValue(at) for at in range(1, representation.NbItems() + 1)]


def _shells(body: Any) -> list[StepShape_ConnectedFaceSet]:
    if isinstance(body, StepShape_ShellBasedSurfaceModel):
        shells = [body.SbsmBoundaryValue(at).Value() for at in range(1, body.NbSbsmBoundary() + 1)]
    else:
        voids = range(1, body.NbVoids() + 1) if isinstance(body, StepShape_BrepWithVoids) else ()
        shells = [body.Outer(), *map(body.VoidsValue, voids)] if voids else [body.Outer()]
    return [shell for shell in shells if shell is not None]


def _is_for_one_place(item: StepVisual_StyledItem) -> bool:
    styles = [item.StylesValue(at) for at in range(1, item.NbStyles() + 1)]
    by_context = any(isinstance(style, StepVisual_PresentationStyleByContext) for style in styles)
    return by_context or isinstance(item, StepVisual_ContextDependentOverRidingStyledItem)


def _product_name(definition: StepBasic_ProductDefinition) -> str:
    product = definition.Formation() and definition.Formation().OfProduct()
    texts = (product.Name(), product.Id()) if product else ()
    return next((name for text in texts if text is not None and (name := text.ToCString().strip())), "")
