"""Each way of installing gives a program that runs outside the checkout. No network is used."""

import json
import os
import shutil
import sys
import tarfile
import zipfile

import pytest
from commandline import ROOT, process

MAIN_JOB = ("compare", "thm1", "prior", "gamma=1/sqrt(n)", "M=1", "delta=0.01", "--json")


def succeed(*command, **options):
    outcome = process(*command, **options)
    assert outcome.status == 0, outcome.out + outcome.err
    return outcome.out


def build(kind, source, into):
    script = f"import hatchling.build as b; print(b.build_{kind}({str(into)!r}))"
    return into / succeed(sys.executable, "-c", script, cwd=source).strip()


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    return build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))


@pytest.fixture
def source(sdist, tmp_path):
    with tarfile.open(sdist) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "source")
    return next((tmp_path / "source").iterdir())


def check_install(requirement, folder):
    site = folder / "site"
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile")
    succeed(sys.executable, "-m", "pip", "install", *offline, "--target", site, requirement)
    outside = {"cwd": folder, "PYTHONPATH": str(site)}
    home = succeed(sys.executable, "-c", "import boundcalc; print(boundcalc.__file__)", **outside)
    assert home.startswith(str(site))
    script = shutil.which("boundcalc", path=site / "bin")
    assert json.loads(succeed(script, *MAIN_JOB, **outside))["crossover"] == 238_460_179


def test_the_wheel(tmp_path):
    wheel = build("wheel", ROOT, tmp_path)
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"boundcalc"}
    assert "boundcalc/py.typed" in names
    check_install(wheel, tmp_path)


def test_the_sdist(sdist, tmp_path):
    check_install(sdist, tmp_path)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_local_git_url(source, tmp_path):
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.org")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Everything"]):
        succeed(*git, *step, cwd=source)
    check_install(f"git+{source.as_uri()}", tmp_path)


def test_an_editable_install_sees_an_edit_of_the_catalog(source, tmp_path):
    site = tmp_path / "site"
    zipfile.ZipFile(build("editable", source, tmp_path)).extractall(site)
    catalog = source / "theorems" / "pairwise.toml"
    text = catalog.read_text(encoding="utf-8")
    catalog.write_text(text + '\n[results.added]\nbound = "7/n"\n', encoding="utf-8")
    path = next(site.glob("*.pth")).read_text().strip()
    command = (sys.executable, "-m", "boundcalc", "eval", "added", "n=2", "--json")
    output = succeed(*command, cwd=tmp_path, PYTHONPATH=f"{site}{os.pathsep}{path}")
    assert json.loads(output)["value"] == 3.5
