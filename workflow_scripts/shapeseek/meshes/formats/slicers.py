"""What a slicer's 3MF project holds besides the part: modifiers, support blockers and negative volumes."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

_BAMBU, _PRUSA = "metadata/model_settings.config", "metadata/slic3r_pe_model.config"


@dataclass(frozen=True)
class SlicerModifiers:
    """The geometry in a slicer's project that only guides the printing, and must be left out of the shape.

    `components` holds pairs of an object's id and the id of one of its components. `triangles` maps an object's id to
    ranges of its triangles. In both, the object is one of the root model.
    """

    components: set[tuple[str, str]] = field(default_factory=set)  # Bambu Studio and OrcaSlicer
    triangles: dict[str, list[slice]] = field(default_factory=lambda: defaultdict(list))  # PrusaSlicer


def slicer_aids(package: zipfile.ZipFile, members: dict[str, str]) -> SlicerModifiers:
    """Read the aids from the settings that slicers save in a 3MF archive. Other archives have none.

    `members` maps the normalised, lower-case name of each member to its name in the archive.
    """

    def objects(name: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(package.read(members[name])).findall("object") if name in members else []

    aids = SlicerModifiers()
    for item in objects(_BAMBU):
        for component in item.findall("part"):
            if component.get("subtype", "normal_part") != "normal_part":
                aids.components.add((item.attrib["id"], component.attrib["id"]))
    for item in objects(_PRUSA):
        for volume in item.findall("volume"):
            notes = {note.get("key"): note.get("value") for note in volume.findall("metadata")}
            if notes.get("volume_type", "ModelPart") != "ModelPart" or notes.get("modifier") == "1":
                first, last = int(volume.attrib["firstid"]), int(volume.attrib["lastid"])
                aids.triangles[item.attrib["id"]].append(slice(first, last + 1))
    return aids
