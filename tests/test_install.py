"""gistlab as pip installs it, in a new environment that borrows this one's libraries and not its gistlab."""

import ast
import re
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect
from running_app import server

ROOT = Path(__file__).parents[1]


def run(*words, folder=None):
    result = subprocess.run([*map(str, words)], cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def place(name, environment):
    return Path(sysconfig.get_path(name, "venv", {"base": environment, "platbase": environment}))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("gistlab-*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory, wheel):
    venv.create(folder := tmp_path_factory.mktemp("environment"))
    run(sys.executable, "-m", "pip", "--python", folder, "install", "--no-deps", wheel)
    # The .pth files of a folder that is added in this way are not read, so the checkout stays out of reach.
    (place("purelib", folder) / "borrowed.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    return folder


def contents(wheel):
    with ZipFile(wheel) as archive:
        return set(archive.namelist())


def test_the_wheel_holds_one_name_with_the_weights_and_their_terms(wheel):
    names = contents(wheel)
    assert {re.sub(r"-.*", "", name.partition("/")[0]) for name in names} == {"gistlab"}
    weights = {path.relative_to(ROOT / "backend").as_posix() for path in ROOT.glob("backend/*/*/weights/*")}
    assert len(weights) >= 5 and weights <= names
    assert any(name.endswith("/LICENSE") for name in names) and not any(".pyc" in name for name in names)


def test_a_git_url_gives_the_same_files(wheel, tmp_path):
    """The repository is a new one, of the files as they are now, so that uncommitted work is tested too."""
    git = ["git", "--git-dir", repository := tmp_path / "gistlab.git", "-c", "core.compression=0"]
    git += ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    run(*git, "init", "--bare")
    for step in (["add", "."], ["commit", "--message", "All"]):
        run(*git, "--work-tree", ROOT, *step, folder=ROOT)
    url = f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", "--wheel-dir", tmp_path, url)
    assert contents(tmp_path / wheel.name) == contents(wheel)


def test_the_installed_app_runs_every_page(environment, page, tmp_path):
    scripts, program = place("scripts", environment), "import gistlab; print(gistlab.__file__)"
    assert Path(run(scripts / "python", "-c", program, folder=tmp_path).strip()).is_relative_to(environment)
    serve = [str(scripts / "gistlab"), "serve", "--no-browser", "--port"]
    with server(serve, folder=tmp_path, GISTLAB_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path)) as link:
        for name in ("", "multiple_documents"):
            page.goto(link.replace("/?", f"/{name}?"))
            expect(page.locator(".summary li").first).to_be_visible()
        page.goto(link.replace("/?", "/experiments?"))
        expect(page.locator(".notes")).to_contain_text("Documents: 3.", timeout=90_000)
        page.goto(link.replace("/?", "/studies?"))
        page.get_by_role("button", name="Make a demo study").click()
        page.goto(page.get_by_text("/volunteer?study=").first.inner_text())
        expect(page.get_by_role("button", name=re.compile("agree", re.IGNORECASE))).to_be_visible()


def test_every_imported_package_is_a_dependency_with_bounds(wheel):
    lines = [line.partition("#")[0] for line in (ROOT / "requirements.txt").read_text("utf-8").splitlines()]
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    listed = {
        canonicalize_name(r.name): r for r in map(Requirement, filter(None, lines + extras["datasets"]))
    }
    with ZipFile(wheel) as archive:
        trees = [ast.parse(archive.read(name)) for name in archive.namelist() if name.endswith(".py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported = {name.partition(".")[0] for name in modules} - {"gistlab", "pages", *sys.stdlib_module_names}
    owners = packages_distributions()
    assert "torch" in imported
    assert [name for name in imported if listed.keys().isdisjoint(map(canonicalize_name, owners[name]))] == []
    unbounded = [name for name, r in listed.items() if {s.operator for s in r.specifier} != {">=", "<"}]
    assert set(unbounded) <= {"regex"}  # whose versions are dates
