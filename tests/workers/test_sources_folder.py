import os
import shutil
import subprocess
import sys

import pytest

from core.context.material import Project
from workers.sources import folder, listing
from workers.sources.folder import read_folder


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(root, subject):
    if not shutil.which("git") and not os.environ.get("CI"):
        pytest.skip("git is not installed")
    git = ["git", "-C", root, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", subject]):
        subprocess.run([*git, *arguments], check=True)


def relevant(project):
    return {file.path: file.text for file in project.files}


def test_a_repository_gives_its_stack_commits_notes_and_files(root, cache):
    write(
        root,
        {
            "package.json": '{"dependencies": {"koa": "2"}}'.encode("utf-16"),
            "README.md": "Café\r\nshop".encode("utf-8-sig"),
            ".agents/PROJECT.md": "Ship weekly",
            "src/pay.js": "// refund the café’s order".encode("cp1252"),
        },
    )
    commit(root, "Take payments")
    project = read_folder(root, "refunds", cache)
    assert (project.name, project.commits, project.warnings) == ("shop", ("Take payments",), ())
    assert "Framework: Koa (package.json)" in project.stack
    assert [note.text for note in project.notes] == ["Café\nshop", "Ship weekly"]
    assert relevant(project) == {"src/pay.js": "// refund the café’s order"}


@pytest.mark.parametrize("with_git", [False, True])
def test_what_is_never_read(root, cache, with_git):
    unread = ["out/a.py", "a.gen", "src/b.gen", "src/local.py", ".env", "secrets.yml"]
    unread += [".clarify-a.json", ".workflow/a.md", "deep-interview/a.md", "node_modules/a/a.js"]
    write(root, dict.fromkeys([*unread, "local.py", "src/keep.gen", "../outside/a.py"], "refund"))
    write(root, {".gitignore": "out/\r\n!\r\n*.gen\r\n", "src/.gitignore": "/local.py\n!keep.gen"})
    write(root, {"blob": b"refund\0\1"})
    (root / "link.py").symlink_to(root.parent / "outside/a.py")
    (root / "linked").symlink_to(root.parent / "outside")
    if with_git:
        commit(root, "Start")
    project = read_folder(root, "refund", cache)
    assert set(relevant(project)) == {"local.py", "src/keep.gen"}
    assert project.tree == "./: src/ (1), blob, local.py\nsrc/: keep.gen"
    assert cache.exists() == with_git


def test_a_folder_inside_a_repository_obeys_the_rules_above_it(root, cache):
    write(
        root, dict.fromkeys(["app/a.py", "app/b.py", "app/c.py", "app/d.py", "own/a.py"], "refund")
    )
    write(root, {".gitignore": "/app/a.py\nown/", "../config/git/ignore": "c.py"})
    commit(root, "Start")
    write(root, {".git/info/exclude": "b.py"})
    assert set(relevant(read_folder(root / "app", "refund", cache))) == {"d.py"}
    assert set(relevant(read_folder(root / "own", "refund", cache))) == {"a.py"}


def test_the_cache_serves_any_request_until_something_changes(root, cache, monkeypatch):
    write(root, {"a.py": "refund", "b.py": "search"})
    commit(root, "Start")
    read_folder(root, "refund", cache)
    with monkeypatch.context() as patch:
        patch.delattr(folder, "take_snapshot")
        assert relevant(read_folder(root, "search", cache)) == {"b.py": "search"}
    write(root, {"a.py": "search again"})
    assert relevant(read_folder(root, "search", cache))["a.py"] == "search again"
    commit(root, "Search")
    assert read_folder(root, "search", cache).commits == ("Search", "Start")


def test_a_damaged_or_unwritable_cache_changes_nothing(root, cache):
    write(root, {"a.py": "refund"})
    commit(root, "Start")
    expected = read_folder(root, "refund", cache)
    [file] = cache.iterdir()
    file.write_text("{")
    assert read_folder(root, "refund", cache) == expected
    assert read_folder(root, "refund", file / "under-a-file") == expected


def test_an_ignore_file_in_mixed_encodings_still_hides_files(root, cache):
    write(root, dict.fromkeys(["a.py", "b.py", "c.py"], "refund"))
    write(root, {".gitignore": b"a.py\n" + "b.py\r\n".encode("utf-16")})
    assert set(relevant(read_folder(root, "refund", cache))) == {"c.py"}


def test_an_empty_manifest_is_a_warning(root, cache):
    write(root, {"package.json": ""})
    assert read_folder(root, "refund", cache).warnings == ("package.json is empty.",)


def test_a_missing_folder_is_a_warning(root, cache):
    [warning] = read_folder(root / "gone", "refund", cache).warnings
    assert "gone: No such file" in warning


def test_a_huge_folder_is_read_in_part_and_says_so(root, cache, monkeypatch):
    monkeypatch.setattr(listing, "ENTRIES", 10)
    write(root, {"go.mod": "module shop", "deep/.gitignore": "*.gen"})
    write(root, {f"deep/{n}.{kind}": "refund" for n in range(20) for kind in ("go", "gen")})
    project = read_folder(root, "refund", cache)
    assert project.stack == ("Language: Go (go.mod)",)
    assert ".gen" not in project.tree
    assert "too large to list in full" in project.warnings[0]


def test_a_folder_with_only_our_own_output_is_empty(root, cache):
    write(root, {".clarify-a.json": "{}", "deep-interview/a.md": "refund"})
    assert read_folder(root, "refund", cache) == Project()


def test_an_empty_folder_loads_no_heavy_library(root):
    script = """
import pathlib, sys
from workers.sources import folder, github
assert folder.read_folder(pathlib.Path(), "refund", pathlib.Path("cache")) == folder.Project()
print({"bm25s", "numpy", "githubkit", "pathspec", "docx", "pypdf", "yaml"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True) == "set()\n"
