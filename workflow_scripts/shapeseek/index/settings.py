"""What an index was made with. An update keeps all that it is not told to change."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from shapeseek.core.errors import UserError
from shapeseek.descriptors.definition import Descriptor, DescriptorSpec
from shapeseek.descriptors.table import DESCRIPTORS, descriptor_of, spec_of
from shapeseek.reduction.table import REDUCERS
from shapeseek.retrievers.specs import MapSpec, MethodSpec, NetworkSpec

GIVEN = "given"  # stands for labels that a program gave, which live in the catalogue
SHELLS = spec_of("shells", DESCRIPTORS["shells"])  # every index has it, to compare point clouds with meshes


class IndexSettings(Struct, frozen=True):
    """The user's options, and the method that they resolved to.

    A method may read other descriptors on point clouds than on meshes. Which of the two a collection mostly holds is
    known only once its files are read, so both forms are kept. Those for clouds are among those for meshes.
    """

    for_meshes: MethodSpec
    for_clouds: MethodSpec
    method: str | None = None  # as the user named it; None means the default for the other options
    labels: str | None = None  # "folders", "given", or a file, which is relative to the collection if it lies within it
    up: str | None = None
    units: str | None = None
    exclude: tuple[str, ...] = ()
    model: str = ""  # a folder with the pretrained model, instead of the download
    parts: bool | None = None  # whether the parts within files are indexed too; None if it was made before they were

    @property
    def picture_key(self) -> str:
        """The key under which the thumbnails are kept."""
        return f"thumbnail-{self.up or 'z'}"

    @property
    def descriptors(self) -> dict[str, DescriptorSpec]:
        """All that are computed for each shape, by their keys."""
        return {spec.key: spec for spec in (*self.for_meshes.descriptors, SHELLS)}

    def descriptor(self, spec: DescriptorSpec) -> Descriptor:
        """How one of them is computed."""
        return descriptor_of(spec, self.model)

    def with_descriptors(self, change: Callable[[DescriptorSpec], DescriptorSpec]) -> "IndexSettings":
        """The same settings after a change to each descriptor of the method."""
        meshes, clouds = (spec.with_descriptors(change) for spec in (self.for_meshes, self.for_clouds))
        return replace(self, for_meshes=meshes, for_clouds=clouds)

    def check_built_in(self) -> None:
        """An index may come from anywhere, so it must not be able to name code that would then be run."""
        for spec in (self.for_meshes, self.for_clouds):
            if isinstance(spec, MapSpec | NetworkSpec) and spec.embedding.reducer not in REDUCERS:
                raise UserError(f"an index takes only built-in descriptors and reducers, and {spec.name} has others")
            for descriptor in spec.descriptors:
                self.descriptor(descriptor)
