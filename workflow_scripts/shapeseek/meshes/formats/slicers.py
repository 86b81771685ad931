"""What a slicer's 3MF project says about its objects: their names, and which of their volumes are printed."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from xml.etree import ElementTree

# Bambu Studio and OrcaSlicer save the first, PrusaSlicer and SuperSlicer the second.
_SETTINGS = ("metadata/model_settings.config", "metadata/slic3r_pe_model.config")
# Cura keeps these on the object itself. Each makes a mesh guide the printing of others.
_CURA_AIDS = ("anti_overhang_mesh", "support_mesh", "infill_mesh", "cutting_mesh")


class Role(Enum):
    """What a volume does to its object."""

    SOLID = auto()
    NEGATIVE = auto()
    AID = auto()  # a modifier, or a blocker or enforcer of supports


_ROLES = {"normal_part": Role.SOLID, "ModelPart": Role.SOLID}
_ROLES |= {"negative_part": Role.NEGATIVE, "NegativeVolume": Role.NEGATIVE}


@dataclass(frozen=True)
class PrintedObject:
    """An object of the root model that a slicer prints as one piece.

    Its volumes are either `components`, each given by the id of the object that it places, or ranges of `triangles` of
    its own mesh.
    """

    name: str
    components: list[tuple[str, Role]]
    triangles: list[tuple[slice, Role]]

    def roles(self, ids: list[str]) -> list[Role]:
        """The role of each of the object's components, which place the objects with these ids."""
        if ids == [number for number, _ in self.components]:  # two volumes of different roles may share one mesh
            return [role for _, role in self.components]
        by_id = dict(self.components)
        return [by_id.get(number, Role.SOLID) for number in ids]


def printed_objects(package: zipfile.ZipFile, members: Mapping[str, str]) -> dict[str, PrintedObject]:
    """The objects that a slicer's settings in a 3MF archive describe, by their ids. Other archives have none.

    `members` maps the normalised, lower-case name of each member to its name in the archive.
    """
    found = {}
    for settings in filter(members.__contains__, _SETTINGS):
        for item in ElementTree.fromstring(package.read(members[settings])).findall("object"):
            printed = found[item.attrib["id"]] = PrintedObject(_notes(item).get("name", ""), [], [])
            for volume in item.findall("part") + item.findall("volume"):
                if "firstid" in volume.attrib:
                    first, last = int(volume.attrib["firstid"]), int(volume.attrib["lastid"])
                    printed.triangles.append((slice(first, last + 1), _role(volume)))
                else:
                    printed.components.append((volume.attrib["id"], _role(volume)))
    return found


def marks_cura_aid(setting: str, value: str) -> bool:
    """Whether this setting of an object means that Cura does not print the object as part of the model."""
    return setting.rpartition(":")[2] in _CURA_AIDS and value.strip().lower() in ("true", "1")


def _notes(element: ElementTree.Element) -> dict[str, str]:
    return {note.get("key", ""): note.get("value", "") for note in element.findall("metadata")}


def _role(volume: ElementTree.Element) -> Role:
    notes = _notes(volume)
    kind = volume.get("subtype") or notes.get("volume_type")
    role = _ROLES.get(kind, Role.AID) if kind else Role.SOLID
    return Role.AID if role is Role.SOLID and notes.get("modifier") == "1" else role
