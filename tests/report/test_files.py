"""An output file is written whole, and only where the user may write."""

import os

import pytest
from commandline import boundcalc

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs permission bits and links")
COMMANDS = [("table thm1 --output", "t.md"), ("plot 1/n --output", "f.svg")]


@pytest.mark.parametrize(("command", "name"), COMMANDS)
@pytest.mark.parametrize("linked", [False, True])
def test_a_read_only_file_stays_as_it_was(command, name, linked, tmp_path):
    path, link = tmp_path / name, tmp_path / f"link-{name}"
    path.write_text("before")
    path.chmod(0o444)
    link.symlink_to(path)
    outcome = boundcalc(*command.split(), link if linked else path)
    assert (outcome.status, "read-only" in outcome.err) == (2, True)
    assert path.read_text() == "before"
    assert set(tmp_path.iterdir()) == {path, link}


@pytest.mark.parametrize(("command", "name"), COMMANDS)
@pytest.mark.parametrize("in_folder", [False, True])
def test_a_loop_of_links_is_bad_input(command, name, in_folder, tmp_path):
    link, other = tmp_path / name, tmp_path / "other"
    link.symlink_to(other)
    other.symlink_to(link)
    outcome = boundcalc(*command.split(), link / name if in_folder else link)
    assert (outcome.status, "form a loop" in outcome.err) == (2, True)
    assert link.is_symlink() and other.is_symlink()


def test_a_link_to_a_new_file_is_followed(tmp_path):
    link, path = tmp_path / "link.md", tmp_path / "new.md"
    link.symlink_to(path)
    assert boundcalc("table", "thm1", "--output", link).status == 0
    assert link.is_symlink() and "thm1" in path.read_text(encoding="utf-8")
