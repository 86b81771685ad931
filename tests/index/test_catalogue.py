from shapeseek.index.catalogue import Catalogue, write_catalogue
from shapeseek.index.entry import Entry


def test_a_file_may_hold_several_parts_and_a_part_lie_in_several_files(tmp_path):
    entries = [
        Entry("a.step", "a.step", "d1", row=0),
        Entry("a.step", "a.step", "d1", row=1, part_number=1, part_name="Écrou M3", count=8),
        Entry("a.step", "a.step", "d1", "not a valid solid", part_number=2, part_name="gear"),
        Entry("library/nut.stl", "library/nut.stl", "d2", row=1),
    ]
    write_catalogue(tmp_path, entries)
    catalogue = Catalogue(tmp_path)
    assert catalogue.of_row(1) == [entries[3], entries[1]]
    assert catalogue.of_digest("d1") == entries[:1]
    assert (catalogue.named("ecrou", 9), catalogue.left_out()) == ([entries[1]], [entries[2]])
    assert len({entry.content for entry in catalogue.entries()}) == 4
