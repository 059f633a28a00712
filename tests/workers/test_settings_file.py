import pytest

from core.base.limits import InputError
from workers.base.settings import Settings, load_settings

FILE = "# Réglages de l'équipe\r\nPORT=81\r\n\r\nCLARIFY_NEXT_STEP='/vérifier {slug}'\r\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)

    def load(text, encoding="utf-8"):
        (tmp_path / "a.env").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "a.env")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_as_windows_saves_it(load, encoding):
    settings = load(FILE, encoding)
    assert (settings.port, settings.clarify_next_step) == (81, "/vérifier {slug}")


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "José"), ("gbk", "张伟")])
def test_an_old_code_page_does_for_comments_but_not_for_values(load, encoding, name):
    assert load(f"# {name}\r\nPORT=81\r\n", encoding).port == 81
    with pytest.raises(InputError, match=r"line 2: .*UTF-8"):
        load(f"PORT=81\r\nCLARIFY_DATA_DIR=/home/{name}/data\r\n", encoding)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("set HOST=a", "HOST=value"),
        ('$env:HOST = "a"', "HOST=value"),
        ("HOST: a", "HOST=value"),
        ('HOST="a', "close any quote"),
        ("HOST=“a”", "straight quotes"),
        (r'CLARIFY_DATA_DIR="C:\team\new"', "single quotes"),
    ],
)
def test_a_setting_that_would_be_skipped_or_misread_is_refused(load, line, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        load(f"PORT=81\n\n{line}\n")


@pytest.mark.parametrize("text", ["", "# HOST: a\nDB_HOST: a\nURL=host\n"])
def test_other_lines_are_left_alone(load, text):
    assert load(text).host == "127.0.0.1"


def test_space_that_a_shell_left_behind_is_dropped(load, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "key\r")
    monkeypatch.setenv("REDIS_URL", "\r")
    settings = load("")
    assert (settings.gemini_api_key.get_secret_value(), settings.redis_url) == ("key", None)
