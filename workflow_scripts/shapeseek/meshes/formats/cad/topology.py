"""Small steps over Open CASCADE's shapes, in Python's terms."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from OCP.BRep import BRep_Builder
from OCP.gp import gp_Trsf
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Compound, TopoDS_Iterator, TopoDS_Shape

from shapeseek.core.arrays import Array

Kind: TypeAlias = TopAbs_ShapeEnum


class Definition:
    """A shape as a key of a dictionary. Shapes are equal if they share one definition, wherever they are placed."""

    def __init__(self, shape: TopoDS_Shape) -> None:
        self.shape = shape.Located(TopLoc_Location())

    def __hash__(self) -> int:
        return hash(self.shape)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Definition) and self.shape.IsSame(other.shape)


def within(shape: TopoDS_Shape, kind: Kind, outside: Kind = Kind.TopAbs_SHAPE) -> Iterator[TopoDS_Shape]:
    """The shapes of one kind within a shape, except for those that lie within a shape of the kind `outside`."""
    explorer = TopExp_Explorer(shape, kind, outside)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def children(shape: TopoDS_Shape) -> Iterator[TopoDS_Shape]:
    """The shapes directly within a shape."""
    iterator = TopoDS_Iterator(shape)
    while iterator.More():
        yield iterator.Value()
        iterator.Next()


def compound_of(shapes: list[TopoDS_Shape]) -> TopoDS_Compound:
    """The shapes as one."""
    compound, builder = TopoDS_Compound(), BRep_Builder()
    builder.MakeCompound(compound)
    for shape in shapes:
        builder.Add(compound, shape)
    return compound


def matrix_of(location: TopLoc_Location) -> Array:
    """(4, 4): a location as a matrix for column vectors."""
    matrix = np.eye(4)
    if not location.IsIdentity():
        value = location.Transformation().Value
        matrix[:3] = [[value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)]
    return matrix


def location_of(rotation: Array) -> TopLoc_Location:
    """The location that applies a rotation (3, 3)."""
    transform = gp_Trsf()
    transform.SetValues(*np.column_stack([rotation, np.zeros(3)]).ravel())
    transform.SetScaleFactor(1.0)  # it may be off by rounding, and a location must be rigid
    return TopLoc_Location(transform)
