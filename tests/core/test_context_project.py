import json

import pytest

from core.context.documents import read_text
from core.context.manifests import detect_stack
from core.context.project import project_of, subjects_of
from core.context.secrecy import is_secret
from core.context.snapshot import Snapshot
from core.state.material import Project


def project_from_files(files, request, paths=(), commits=()):
    snapshot = Snapshot.of_files(files)
    snapshot.paths += [path for path in paths if path not in files]
    snapshot.commits = subjects_of(commits)
    return project_of(snapshot, request)


GO_MOD = """module example.com/shop // a comment

go 1.22

require github.com/labstack/echo/v4 v4.1.0
require (
    github.com/lib/pq v1.0.0
    golang.org/x/sys v0.1.0 // indirect
)
replace (
    example.com/old => ../old
)
"""
AGENT_NOTES = """# Guide
Go through the tests first. React to review comments.
The API is written in Kotlin on Spring Boot, not Django. Never use MongoDB.
## Stack
- Vue
- PostgreSQL
## Do not use
- Svelte
"""
OTHER_MANIFESTS = {
    "composer.json": (
        '{"require": {"php": "^8.2", "ext-json": "*", "laravel/framework": "^12"}}',
        ["Language: PHP ^8.2", "Framework: Laravel", "Main dependencies: laravel/framework"],
    ),
    "Gemfile": (
        "ruby '3.3.0'\ngroup :test do\n  if true\n  end\n  gem 'sinatra'\nend\n"
        '# gem "hanami"\ngem "rails", "~> 8"\ngem "pry", group: :development\ngem("pg")\n',
        ["Language: Ruby 3.3.0", "Framework: Rails", "Main dependencies: rails, pg"],
    ),
    "requirements.txt": (
        "# café\n-r base.txt\nFlask[async]>=3 # web\ngit+https://example.com/a\n./b\nPy_Yaml\n",
        ["Language: Python", "Framework: Flask", "Main dependencies: flask, py-yaml"],
    ),
    "requirements/base.txt": (
        "fastapi==1\n    # via -r base.in\nstarlette==1\n    # via fastapi\n",
        ["Language: Python", "Framework: FastAPI", "Main dependencies: fastapi"],
    ),
    "Pipfile": (
        '[packages]\ndjango = "*"\n[requires]\npython_version = "3.12"\n',
        ["Language: Python 3.12", "Framework: Django", "Main dependencies: django"],
    ),
    "pom.xml": (
        '<?xml version="1.0" encoding="UTF-8"?>\n<project xmlns="urn:pom">'
        "<parent><groupId>org.springframework.boot</groupId></parent>"
        "<properties><java.version>21</java.version></properties><dependencies>"
        "<dependency><groupId>a</groupId><artifactId>b</artifactId></dependency>"
        "<dependency><groupId>c</groupId><scope>test</scope></dependency></dependencies></project>",
        ["Language: Java 21", "Framework: Spring Boot", "Main dependencies: a:b"],
    ),
    "build.gradle.kts": (
        'plugins { kotlin("jvm") }\n// api("a:b:1")\nimplementation("io.ktor:core:3")\n'
        'testImplementation("junit:junit:4")\n',
        ["Language: Kotlin", "Framework: Ktor", "Main dependencies: io.ktor:core"],
    ),
    "Shop.csproj": (
        '<Project Sdk="Microsoft.NET.Sdk.Web">\n<P><TargetFramework>net9.0</TargetFramework></P>'
        '<ItemGroup><PackageReference Include="Dapper" /></ItemGroup></Project>',
        ["Language: C# on net9.0", "Framework: ASP.NET Core", "Main dependencies: Dapper"],
    ),
}


@pytest.mark.parametrize(
    ("path", "text", "entries"),
    [
        (
            "package.json",
            '{"dependencies": {"next": "15", "zod": "3"},'
            ' "devDependencies": {"typescript": "5", "express": "4"}}',
            ["Language: TypeScript", "Framework: Next.js", "Main dependencies: next, zod"],
        ),
        ("package.json", '{"dependencies": null}', ["Language: JavaScript"]),
        (
            "pubspec.yaml",
            "environment:\n  sdk: ^3.4.0\ndependencies:\n  flutter:\n    sdk: flutter\n  http:\n",
            ["Language: Dart ^3.4.0", "Framework: Flutter", "Main dependencies: flutter, http"],
        ),
        (
            "pyproject.toml",
            '[project]\nrequires-python = ">=3.12"\ndependencies = ["Django[argon2]>=5", "a_b"]',
            ["Language: Python >=3.12", "Framework: Django", "Main dependencies: django, a-b"],
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\npython = "^3.10"\nFlask = "*"',
            ["Language: Python ^3.10", "Framework: Flask", "Main dependencies: flask"],
        ),
        (
            "Cargo.toml",
            '[workspace.dependencies]\nweb = { package = "axum" }\nserde = "1"',
            ["Language: Rust", "Framework: Axum", "Main dependencies: axum, serde"],
        ),
        (
            "go.mod",
            GO_MOD,
            [
                "Language: Go 1.22",
                "Framework: Echo",
                "Main dependencies: github.com/labstack/echo, github.com/lib/pq",
            ],
        ),
        *(
            (
                path,
                AGENT_NOTES,
                [
                    "Language: Kotlin",
                    "Framework: Spring Boot",
                    "Framework: Vue",
                    "Main dependencies: PostgreSQL",
                ],
            )
            for path in ("CLAUDE.md", "AGENTS.md")
        ),
        ("CLAUDE.md", "后端使用Rust。Ask Go\u0301mez.", ["Language: Rust"]),
        ("main.py", "import flask", []),
        *((path, text, entries) for path, (text, entries) in OTHER_MANIFESTS.items()),
    ],
)
def test_each_kind_of_manifest(path, text, entries):
    assert detect_stack({path: text}) == (tuple(f"{entry} ({path})" for entry in entries), ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("path", OTHER_MANIFESTS)
def test_a_manifest_reads_the_same_as_windows_saves_it(path, encoding):
    text = OTHER_MANIFESTS[path][0]
    saved = read_text(path, text.replace("\n", "\r\n").encode(encoding))
    assert detect_stack({path: saved}) == detect_stack({path: text})


@pytest.mark.parametrize(
    ("manifests", "sources", "languages"),
    [
        (["package.json"], {"php": 30, "js": 4}, []),
        (["package.json"], {"swift": 10, "js": 10}, []),
        (["package.json", "mix.exs"], {}, []),
        (["package.json", "composer.json"], {"php": 30, "js": 4}, ["PHP", "JavaScript"]),
        (["package.json", "composer.json"], {"php": 99, "js": 1}, ["PHP"]),
        (["package.json"], {"ts": 30, "py": 1}, ["TypeScript"]),
        (["package.json"], {"vue": 30}, ["JavaScript"]),
        (["build.gradle"], {"kt": 30}, ["Kotlin"]),
        (["build.gradle"], {"kt": 9, "java": 9}, ["Java", "Kotlin"]),
        (["build.gradle"], {"scala": 30, "java": 2}, []),
        (["Gemfile"], {"swift": 30}, []),
    ],
)
def test_a_language_is_stated_only_where_the_files_bear_it_out(manifests, sources, languages):
    paths = [f"src/main/com/example/{n}.{kind}" for kind in sources for n in range(sources[kind])]
    stack = project_from_files(dict.fromkeys(manifests, "{}"), "", paths=paths).stack
    assert [entry.split()[1] for entry in stack if entry.startswith("Language")] == languages


def test_a_monorepo_names_each_part_and_leaves_out_its_examples():
    react = '{"dependencies": {"react": "19"}}'
    files = {
        "package.json": '{"workspaces": ["apps/*"]}',
        "apps/admin/package.json": react,
        "apps/web/package.json": react,
        "services/api/go.mod": "module api",
        "examples/old/package.json": '{"dependencies": {"vue": "2"}}',
    }
    assert detect_stack(files).entries == (
        "Language: JavaScript (package.json, apps/admin/package.json, apps/web/package.json)",
        "Language: Go (services/api/go.mod)",
        "Framework: React (apps/admin/package.json, apps/web/package.json)",
        "Main dependencies: react (apps/admin/package.json)",
        "Main dependencies: react (apps/web/package.json)",
    )


@pytest.mark.parametrize(
    "path", ["package.json", "pubspec.yaml", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml"]
)
@pytest.mark.parametrize("text", ["{ broken", "[1, 2]"])
def test_a_broken_manifest_is_a_warning(path, text):
    stack = detect_stack({path: text, "api/go.mod": "module api"})
    assert stack.entries == ("Language: Go (api/go.mod)",)
    assert [warning.partition(":")[0] for warning in stack.warnings] == [f"I could not read {path}"]


def test_nothing_gives_an_empty_project():
    assert project_from_files({}, "add search") == Project()


@pytest.mark.parametrize(
    ("request_text", "paths"),
    [
        ("notify on failed payments", ["src/jobs.ts", "src/payment.ts"]),
        ("导出报表太慢", ["docs/说明.md"]),
        ("list categories", ["src/shelf.ts"]),
        ("the", []),
        ("zebra", []),
    ],
)
def test_files_are_ranked_for_the_request(request_text, paths):
    files = {
        "src/jobs.ts": "function notifyOnFailedPayment() {}",
        "src/payment.ts": "export const total = 1",
        "src/shelf.ts": "const category = 1",
        "docs/说明.md": "每天导出报表",
    }
    assert [file.path for file in project_from_files(files, request_text).files] == paths


def test_the_excerpt_is_the_relevant_part():
    filler = "def other():\n    return 1\n\n" * 300
    [excerpt] = project_from_files(
        {"a.py": f"{filler}def refund(): ...\n{filler}"}, "refunds"
    ).files
    assert "def refund" in excerpt.text
    assert len(excerpt.text) <= 1_200


@pytest.mark.parametrize(
    "path",
    [
        *[".env", "api/.env.production", "prod.env", "tls/Server.KEY", "id_ed25519", ".npmrc"],
        *["secrets/db.md", "config/secrets.py", "client_secret_12.json", "passwords.txt"],
        *["terraform.tfstate.backup", "service-account.json", ".git-credentials", r"a\.ssh\config"],
    ],
)
def test_secret_files_appear_nowhere(path):
    assert project_from_files({path: "refund"}, "refund") == Project()


@pytest.mark.parametrize(
    "path", ["password_reset.py", "tokenizer.json", "auth/token.ts", "aws/s3.py", "environment.yml"]
)
def test_code_about_secrets_is_not_secret(path):
    assert not is_secret(path)


def test_keys_inside_ordinary_files_are_left_out():
    files = {
        "refund.txt": "-----BEGIN RSA PRIVATE KEY-----\n" + "A" * 64,
        "refund.py": 'URL = "postgres://app:hunter2@db"\nAPI_KEY = "abcdefgh1234"',
        "README.md": "Use ghp_" + "a" * 36,
    }
    project = project_from_files(files, "refund")
    assert project.tree == "./: README.md, refund.py"
    assert project.files[0].text == 'URL = "postgres://app:[redacted]@db"\nAPI_KEY = "[redacted]"'
    assert project.notes[0].text == "Use [redacted]"


def test_a_large_project_stays_small():
    package = json.dumps({"dependencies": {f"library-{n}": "1" for n in range(40)}})
    files = {f"packages/p{n}/package.json": package for n in range(100)}
    files |= {f"packages/p{n}/refund.js": "refund the order\n" * 100 for n in range(100)}
    files |= dict.fromkeys(["README.md", ".agents/PROJECT.md", "AGENTS.md"], "notes " * 2_000)
    project = project_from_files(files, "refund", commits=["x" * 300] * 50)
    assert len(project.model_dump_json()) <= 16_000
    assert len(project.files) == 6
    assert [note.path for note in project.notes] == ["README.md", ".agents/PROJECT.md", "AGENTS.md"]
    assert len(project.tree) <= 1_500
    assert project.tree.endswith("of 203 files not listed)")
    assert "101 manifests" in project.warnings[0]
