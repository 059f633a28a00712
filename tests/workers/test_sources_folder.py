import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from core.base.limits import InputError
from core.state.material import Project
from tests.conftest import need
from workers.backup import archive
from workers.sources import folder, listing, snapshot
from workers.sources.folder import folder_snapshot, read_folder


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
    need("git")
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


def test_a_folder_inside_a_repository_obeys_the_rules_above_it(root, cache):
    write(
        root, dict.fromkeys(["app/a.py", "app/b.py", "app/c.py", "app/d.py", "own/a.py"], "refund")
    )
    write(root, {".gitignore": "/app/a.py\nown/", "../config/git/ignore": "c.py"})
    commit(root, "Start")
    write(root, {".git/info/exclude": "b.py"})
    assert set(relevant(read_folder(root / "app", "refund", cache))) == {"d.py"}
    assert set(relevant(read_folder(root / "own", "refund", cache))) == {"a.py"}


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def test_git_says_what_a_worktree_and_a_repository_inside_it_ignore(root, cache, monkeypatch):
    write(root, {"a.py": "refund"})
    commit(root, "Start")
    work = root.parent / "work"
    git(root, "worktree", "add", str(work))
    names = ["local.txt", "mine.txt", ":odd.txt", "lib/inner.txt", "lib/b.py"]
    write(work, dict.fromkeys(names, "refund"))
    git(work / "lib", "init", "--separate-git-dir", str(root.parent / "modules"))
    write(root, {".git/info/exclude": "local.txt\n:odd.txt", "../modules/info/exclude": "inner.*"})
    write(root.parent, {"all": "mine.txt", "own": f"[core]\nexcludesFile = {root.parent}/all"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(root.parent / "own"))
    assert folder_snapshot(work, cache).paths == ["a.py", "lib/b.py"]


def test_ignore_files_hold_without_git(root, cache, monkeypatch):
    write(root, dict.fromkeys(["app/a.py", "app/b.py", "app/c.py", "app/d.py"], "refund"))
    write(root, {".gitignore": "a.py", "app/.gitignore": "b.py", ".git/info/exclude": "c.py"})
    monkeypatch.setenv("PATH", "")
    assert folder_snapshot(root / "app", cache).paths == ["d.py"]


def test_no_program_named_by_the_folders_configuration_runs(root, cache):
    write(root, {"app/a.py": "refund", "../program": f"#!/bin/sh\ntouch {root.parent}/ran\n"})
    commit(root, "Start")
    program = root.parent / "program"
    program.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "gpg.program", "remote.origin.uploadpack"):
        git(root, "config", key, str(program))
    # A partial clone fetches what it lacks, through the program that its remote names.
    git(root, "config", "remote.origin.url", str(root))
    git(root, "config", "remote.origin.promisor", "true")
    tree = subprocess.check_output(["git", "-C", root, "rev-parse", "HEAD^{tree}"], text=True)
    (root / ".git/objects" / tree[:2] / tree[2:].strip()).unlink()
    assert set(relevant(read_folder(root / "app", "refund", cache))) == {"a.py"}
    assert not (root.parent / "ran").exists()


def test_odd_ignore_patterns_stop_nothing(root, cache):
    write(root, {".gitignore": "[z-a]\n" + "*a" * 20 + "*b\n[[:digit:]]x\n[^\\]\né b/\nb.py\n"})
    write(root, dict.fromkeys(["a" * 100, "1x", "b.py", "é b/c.py"], "refund"))
    assert folder_snapshot(root, cache).paths == ["a" * 100]


def test_a_long_ignore_file_holds_from_first_line_to_last(root, cache):
    filler = "".join(f"**/made{n}up*/x\n" for n in range(1_000))
    write(root, {".gitignore": f"*.gen\n{filler}!keep.gen\nb.py"})
    write(root, dict.fromkeys(["a.gen", "keep.gen", "b.py"], "refund"))
    assert folder_snapshot(root, cache).paths == ["keep.gen"]


def test_our_own_data_is_never_read_under_any_name(root):
    cache = root / "state/cache"
    stored = Path(__file__).parents[1] / "stored/format-1"
    write(
        root, {f"copies/{n}.txt": file.read_bytes() for n, file in enumerate(stored.glob("*.json"))}
    )
    write(root, {"a.py": "refund", "state/new.txt": "refund"})
    write(root, {"old/chat/lock": "", "old/eval/reply.json": "refund"})
    archive.write(root / "plan.md", [{"kind": "session", "request": "refund"}])
    write(root, {"resaved.txt": (root / "plan.md").read_text().encode("utf-16")})
    assert folder_snapshot(root, cache).paths == ["a.py"]
    shutil.copy(next(cache.iterdir()), root / "copy.json")
    assert folder_snapshot(root, cache).paths == ["a.py"]
    assert folder_snapshot(root, root / "cache").texts["a.py"] == "refund"


def test_no_secret_is_kept_in_the_cache(root, cache):
    write(root, {"a.py": "password = 'hunter22'", "README.md": "DB_PASSWORD=hunter22"})
    write(cache, {"released.snapshot": "hunter22"})
    commit(root, "Set password=hunter22")
    assert read_folder(root, "password", cache).commits == ("Set password=[redacted]",)
    [file] = cache.iterdir()
    assert "hunter22" not in file.read_text()


def test_a_pin_gives_the_same_code_or_none(root, cache):
    write(root, {"a.py": "refund"})
    pin = read_folder(root, "refund", cache).pin
    shutil.rmtree(cache)
    assert folder_snapshot(root, cache, pin).open("a.py").text == "refund"
    write(root, {"a.py": "search again"})
    assert read_folder(root, "refund", cache).pin != pin
    assert folder_snapshot(root, cache, pin).open("a.py").text == "refund"
    shutil.rmtree(cache)
    with pytest.raises(InputError, match="has changed"):
        folder_snapshot(root, cache, pin)


def test_only_the_longest_files_are_cut_and_opening_says_so(root, cache, monkeypatch):
    monkeypatch.setattr(snapshot, "TOTAL_CHARS", 100)
    write(root, {"long.py": "line\n" * 100, "short.py": "line\n" * 4})
    taken = folder_snapshot(root, cache)
    assert taken.texts == {"long.py": "line\n" * 16, "short.py": "line\n" * 4}
    with pytest.raises(InputError, match="only the first 16 lines"):
        taken.open("long.py", 50)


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


def test_each_reading_that_runs_out_of_time_gets_further(root, cache, monkeypatch):
    monkeypatch.setattr(snapshot, "SECONDS", -1)
    write(root, dict.fromkeys(["a.py", "b.py", "c.py"], "refund"))
    readings = [read_folder(root, "refund", cache) for _ in range(3)]
    assert [(len(it.files), len(it.warnings)) for it in readings] == [(1, 1), (2, 1), (3, 0)]


def test_a_folder_with_only_our_own_output_is_empty(root, cache):
    write(root, {".clarify-a.json": "{}", "deep-interview/a.md": "refund"})
    assert read_folder(root, "refund", cache) == Project()


def test_an_empty_folder_loads_no_heavy_library(root):
    script = """
import pathlib, sys
from workers.sources import folder, github
assert folder.read_folder(pathlib.Path(), "refund", pathlib.Path("cache")) == folder.Project()
print({"bm25s", "numpy", "githubkit", "pathspec", "kingfisher_sdk", "yaml"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True) == "set()\n"
