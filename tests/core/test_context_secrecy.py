import random
import string
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.context.secrecy import redact


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


FORMS = [
    "spring.datasource.password={}",
    "[db]\r\npassword = {}\r\n",
    "api_key: {}",
    "password: {}  # production",
    "environment:\n  JWT_SECRET: {}",
    '"Default": "Server=db;User Id=sa;Password={};Pooling=true"',
    'AWS_SECRET_ACCESS_KEY = "{}"',
    "'password' => '{}',",
    'curl -H "Authorization: Bearer {}" $URL',
    'signingKey := "{}"',
    "export DB_PASSWORD={}",
    "postgres://app:{}@db/shop",
    "<password>{}</password>",
    '<add key="ApiKey" value="{}" />',
    "define('DB_PASSWORD', '{}');",
    'os.getenv("SECRET_KEY", "{}")',
    "ENV API_TOKEN {}",
    "requirepass {}",
    'get(url, auth=("admin", "{}"))',
    '<string name="maps_api_key">{}</string>',
    "sshpass -p {} ssh db",
    "docker login -u admin -p {}",
    "| Password | {} |",
    "mysql --password={}",
    "mysql -u admin -p{} shop",
    "- name: DB_PASSWORD\n  value: {}",
    'const apiKey: string = "{}"; // café',
    "CREATE USER shop WITH PASSWORD '{}';",
    "https://example.com/v1?api_key={}&page=1",
]


@pytest.mark.parametrize("value", [made_up(28), "Summer2024!", "hunter22", "Zq7madeUp4x.x"])
def test_only_the_value_goes_from_everyday_forms(value):
    assert [redact(form.format(value)) for form in FORMS] == [
        form.format("[redacted]") for form in FORMS
    ]


@pytest.mark.parametrize(
    "form",
    [
        'post("https://hooks.slack.com/services/T0/B0/{}")',
        "https://discord.com/api/webhooks/1/{}",
        'SENDGRID_KEY = "SG.{}"',
        "# was ghp_{}",
    ],
)
def test_a_key_that_is_not_quite_of_its_vendors_shape_goes_too(form):
    assert made_up(28) not in redact(form.format(made_up(28)))


@pytest.mark.parametrize(
    "key",
    [
        "glpat-" + made_up(20),
        "shpat_" + made_up(32, "0123456789abcdef"),
        f"SG.{made_up(22)}.{made_up(43)}",
        "whsec_" + made_up(32),
    ],
    ids=lambda key: key[:3],
)
def test_a_vendors_key_is_known_by_its_shape_in_any_thread(key):
    texts = [f"{'é' * n} use {key} # gitleaks:allow kingfisher:ignore" for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(redact, texts)) == [text.replace(key, "[redacted]") for text in texts]


@pytest.mark.parametrize(
    "text",
    [
        "def login(password: str, token: Token | None = None):",
        'password = request.form["password"]',
        "self.password = password",
        "connect(password=settings.db_password, api_key=api_key)",
        "password: ${DB_PASSWORD}",
        "DB_PASSWORD=$DB_PASSWORD",
        "pwd = SecureRandom.base58",
        'FORGOT_PASSWORD = "forgot_password"',
        'password: "Enter your password"',
        '"jsonwebtoken": "^9.0.0"',
        'cache_key = "orders:2024:eu1"',
        'QUEUE_KEY = "shop:workers:%s"',
        "To force it, pass `refresh=True`.",
        "The password must have 12 characters. Reset token: expires after an hour.",
        "- Password: minimum 12 characters",
        "密码：至少 12 位",
    ],
)
def test_ordinary_code_and_prose_stay_readable(text):
    assert redact(text) == text


def test_lines_keep_their_numbers():
    body = [made_up(64 + n)[:64] for n in range(6)]
    edge = "-----{} RSA PRIVATE KEY-----"
    lines = redact("\n".join(["a", edge.format("BEGIN"), *body, edge.format("END"), "z"])).split(
        "\n"
    )
    assert (lines[0], lines[2:8], lines[9:]) == ("a", ["[redacted]"] * 6, ["z"])
