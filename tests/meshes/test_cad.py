import csv
import multiprocessing
import os
import re
import shutil
import time

import numpy as np
import pytest
from OCP.BRepPrimAPI import BRepPrimAPI_MakeSphere, BRepPrimAPI_MakeTorus

from cad_files import box, cylinder, half_moon, moved, write_assembly, write_step
from shapes import INPUTS
from shapeseek import FileError
from shapeseek.core.workers import in_guarded_process, in_workers
from shapeseek.geometry.measures import Size
from shapeseek.geometry.measuring import measure
from shapeseek.index.contents import identify
from shapeseek.meshes.formats.cad import linked_files
from shapeseek.meshes.reading import read_assembly, read_shape
from shapeseek.meshes.topology import topology

REPORTED = INPUTS / "reported"
with (REPORTED / "expected.csv").open() as file:
    EXPECTED = [row for row in csv.DictReader(file) if row["file"].endswith((".stp", ".step", ".igs"))]


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_reported_files(row):
    shape = read_shape(REPORTED / row["file"])
    assert shape.exact.area == pytest.approx(float(row["area"]), rel=1e-6)
    assert shape.areas.sum() == pytest.approx(float(row["area"]), rel=0.005)
    assert (topology(shape).components, topology(shape).watertight) == (int(row["components"]), True)


@pytest.mark.parametrize("name", ["block.step", "block_inches.stp", "block.igs"])
def test_a_part_comes_in_millimetres_whatever_its_file_uses(name):
    size = Size.of(measure(read_shape(INPUTS / name)))
    assert (size.dimensions, size.units) == ((40, 20, 10), "mm")
    assert size.volume == pytest.approx(8000 - 160 * np.pi, rel=1e-3)


@pytest.mark.parametrize(
    ("make", "dimensions", "area", "volume"),
    [
        (lambda: cylinder(5, 30), (30, 10, 10), 350 * np.pi, 750 * np.pi),
        (lambda: BRepPrimAPI_MakeSphere(4).Shape(), (8, 8, 8), 64 * np.pi, 256 / 3 * np.pi),
        (lambda: BRepPrimAPI_MakeTorus(10, 2).Shape(), (24, 24, 4), 80 * np.pi**2, 80 * np.pi**2),
    ],
)
def test_measures_come_from_the_exact_surfaces(tmp_path, make, dimensions, area, volume):
    shape = read_shape(write_step(moved(make(), (5, 6, 7), 0.7), tmp_path / "round.step"))
    assert (shape.exact.area, shape.exact.volume) == pytest.approx((area, volume), rel=1e-6)
    assert shape.exact.dimensions == pytest.approx(dimensions, rel=2e-3)
    assert shape.areas.sum() == pytest.approx(area, rel=0.007)


def test_an_assembly_has_each_part_once(tmp_path):
    places = [(30 * at, 0, 0) for at in range(1, 4)]
    path = write_assembly({"Pin ø4": (cylinder(2, 9), places), "base": (box(9, 8, 7), [(0, 0, 0)])}, tmp_path / "a.stp")
    assembly = read_assembly(path)
    assert [(part.name, part.count) for part in assembly.parts] == [("Pin ø4", 3), ("base", 1)]
    np.testing.assert_allclose(assembly.parts[0].placements[:, :3, 3], places)
    assert assembly.exact.volume == pytest.approx(108 * np.pi + 504)


def test_an_arc_whose_ends_are_swapped_is_mended(tmp_path):
    text = write_step(half_moon(), tmp_path / "right.step").read_text()
    circles = re.findall(
        r"#(\d+) = SURFACE_CURVE\('',#(?:{}),".format("|".join(re.findall(r"#(\d+) = CIRCLE", text))), text
    )
    text, count = re.subn(
        rf"EDGE_CURVE\('',(#\d+),(#\d+),(#(?:{'|'.join(circles)})),", r"EDGE_CURVE('',\2,\1,\3,", text
    )
    (tmp_path / "wrong.step").write_text(text)
    right, wrong = (read_shape(tmp_path / name).exact for name in ("right.step", "wrong.step"))
    assert (count, wrong.area, wrong.volume) == (2, pytest.approx(right.area), pytest.approx(right.volume))


def test_a_damaged_part_is_named_with_its_face_and_costs_no_other(tmp_path):
    parts = {"pin": (cylinder(2, 9), [(30, 0, 0)]), "base": (box(9, 8, 7), [(0, 0, 0)])}
    path = write_assembly(parts, tmp_path / "a.step")
    path.write_text(path.read_text().replace("CYLINDRICAL_SURFACE", "UNHEARD_OF_SURFACE"))
    assembly = read_assembly(path)
    assert ([part.name for part in assembly.parts], [part.name for part in assembly.refused]) == (["base"], ["pin"])
    with pytest.raises(FileError, match="its part pin: face 1 of 3"):
        read_shape(path)


def test_hidden_bodies_are_left_out_unless_there_are_no_others(tmp_path):
    parts = {"shown": (box(1, 2, 3), [(0, 0, 0)]), "hidden": (box(5, 5, 5), [(9, 0, 0)])}
    text = write_assembly(parts, tmp_path / "a.step").read_text()
    solids = re.findall(r"(#\d+) = MANIFOLD_SOLID_BREP", text)
    for hidden, area in ((solids[1:], 22), (solids, 172)):
        lines = [
            f"#9000{at} = STYLED_ITEM('',(),{solid});#9100{at} = INVISIBILITY((#9000{at}));"
            for at, solid in enumerate(hidden)
        ]
        start, _, end = text.rpartition("ENDSEC;")
        (tmp_path / "b.step").write_text("\n".join([start, *lines, "ENDSEC;" + end]))
        assert read_shape(tmp_path / "b.step").exact.area == pytest.approx(area)


def linking_to(link, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text((REPORTED / "step-linked-a.stp").read_text().replace("step-linked-part.stp", link))
    return path


@pytest.mark.parametrize(
    ("link", "file"),
    [
        (r"C:\\Users\\ann\\work\\BOX.STP", "box.stp"),
        (r"parts\\box.stp", "Parts/box.stp"),
        (r"geh\X2\00E4\X0\use.stp", "gehäuse.stp"),
    ],
)
def test_links_as_they_are_written_on_other_machines(tmp_path, link, file):
    path = linking_to(link, tmp_path / "a.stp")
    (tmp_path / file).parent.mkdir(exist_ok=True)
    shutil.copy(REPORTED / "step-linked-part.stp", tmp_path / file)
    assert read_shape(path).exact.area == pytest.approx(16700)
    assert linked_files(path, tmp_path) == [tmp_path / file]


def test_links_are_followed_only_within_the_folder(tmp_path):
    outside = shutil.copy(REPORTED / "step-linked-part.stp", tmp_path / "box.stp")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/symlink.stp").symlink_to(outside)
    for link in ("symlink.stp", str(outside), "../box.stp"):
        path = linking_to(link, tmp_path / "in/a.stp")
        with pytest.raises(FileError, match=f"the linked file {re.escape(link)} cannot be read: it is missing"):
            read_shape(path)
        assert read_shape(path, tmp_path).exact.area == pytest.approx(16700)
    with pytest.raises(FileError, match="links to itself"):
        read_shape(linking_to("loop.stp", tmp_path / "loop.stp"))


def test_a_linked_file_counts_as_content_of_the_assembly(tmp_path):
    path, digests = linking_to("box.stp", tmp_path / "a.stp"), set()
    for size in (None, 1, 2):
        if size:
            write_step(box(size, 2, 3), tmp_path / "box.stp")
        digests.add(identify(path)[1])
    assert len(digests) == 3


@pytest.mark.parametrize("name", ["block.step", "block.igs"])
def test_a_file_that_is_cut_short_is_refused_and_nothing_is_printed(tmp_path, name, capfd):
    (tmp_path / name).write_bytes((INPUTS / name).read_bytes()[:5000])
    with pytest.raises(FileError, match="cut short"):
        read_shape(tmp_path / name)
    read_shape(INPUTS / name)
    assert capfd.readouterr().out == ""


def test_one_process_serves_all_calls_and_a_crash_is_an_error():
    assert in_guarded_process(os.getpid) == in_guarded_process(os.getpid) != os.getpid()
    with pytest.raises(OSError, match="crashed"):
        in_guarded_process(os._exit, 3)


def test_a_worker_reads_in_its_own_process_so_that_its_time_limit_holds():
    results = dict(in_workers(in_guarded_process, {"parent": (os.getppid,), "slow": (time.sleep, 60)}, 1, 1))
    assert (results["parent"], results["slow"].reason) == (os.getpid(), "gave no result in 1 seconds")


def test_a_program_s_own_child_process_ends_after_it_has_used_the_helper():
    child = multiprocessing.get_context("spawn").Process(target=in_guarded_process, args=(os.getpid,))
    child.start()
    child.join(60)
    exit_code = child.exitcode
    child.kill()
    assert exit_code == 0
