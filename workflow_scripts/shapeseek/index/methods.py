"""Choosing the method of an index. Nothing here loads NumPy, since the workflow plans indexes with it."""

from dataclasses import replace

from shapeseek.core.arguments import choice
from shapeseek.core.errors import UserError
from shapeseek.index.settings import IndexSettings
from shapeseek.retrievers.recipes.catalogue import CollectionKind, MethodCatalogue


def default_method(has_labels: bool, has_up: bool) -> str:
    """The method of an index whose user names none."""
    return "labelled-two-stage" if has_labels else "unlabelled-upright" if has_up else "unlabelled"


def settings_for(catalogue: MethodCatalogue, method: str, kind: CollectionKind) -> IndexSettings:
    """Settings that hold a method, named in any letter case, as it runs on such a collection."""
    name = choice(method, catalogue.methods, "method")
    meshes, clouds = (catalogue.resolve(name, replace(kind, points=points)) for points in (kind.points, True))
    is_within = all(spec in meshes.descriptors for spec in clouds.descriptors)
    settings = IndexSettings(meshes, clouds if is_within else meshes, up=kind.up, parts=True)
    settings.check_built_in()
    if not kind.up and any(settings.descriptor(spec).needs_up for spec in meshes.descriptors):
        raise UserError(f"{name} needs upright shapes: say which axis is up, with --up")
    return settings
