"""What must not reach a model: files that look secret, and keys pasted into other files."""

import re

_SECRET_PATH = re.compile(
    r"""
      (?:^|/) (?: \.?secrets? | \.?credentials | \.ssh | \.aws | \.gnupg | \.kube ) /
    | (?:^|/) (?: \.env | id_(?:rsa|dsa|ecdsa|ed25519) ) [^/]* $
    | (?:^|/) \.? (?: secrets? | credentials? ) (?:\.[^/]*)? $
    | (?:^|/) \. (?: npmrc | pypirc | netrc | pgpass | htpasswd | dockercfg | \w*history ) $
    | (?:^|/) (?: kubeconfig | wp-config\.php | local_settings\.py | auth\.json | \.dev\.vars ) $
    | \.(?: env | pem | key | p8 | p12 | pfx | jks | keystore | kdbx | ppk | gpg | ovpn
          | tfvars | tfstate ) (?:\.(?:json|backup|bak|old|local|txt))? $
    """,
    re.VERBOSE,
)
# In a data file's name these words mean its contents; in `password_reset.py`, only its subject.
_SECRET_WORD = re.compile(
    r"(?<![a-z])(?:secrets?|credentials?|creds|passw(?:or)?ds?|tokens?|adminsdk"
    r"|(?:api|access|private)[-_ ]?keys?|service[-_]?account(?:key)?)(?![a-z])|密码|密钥"
)
_DATA_SUFFIXES = {"", "cfg", "conf", "csv", "ini", "json", "properties", "toml", "txt", "xml"}
_DATA_SUFFIXES |= {"yaml", "yml"}
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z0-9+/]{40}", re.DOTALL)
_KEY_IN_TEXT = re.compile(
    r"""
      \b (?: gh[pousr]_ | github_pat_ | xox[abprs]- | xapp- | sk- | [sr]k_live_ | AIza | AKIA )
      [\w-]{16,}
    | (?P<url> ://[^\s:/@]{0,64}: ) [^\s/@]{1,128} (?=@)
    | (?P<quoted> (?i:password|secret|token|api_?key|secret_key) ["']? \ *[:=]\ * ["'] ) [^\s"']{8,}
    | (?P<bare> (?:PASSWORD|SECRET|TOKEN|_KEY)= | (?:PASSWORD|password):\ ) [\w/+=!@#-]{8,} $
    """,
    re.VERBOSE | re.MULTILINE,
)


def is_secret(path: str) -> bool:
    """Whether a file's path suggests keys or passwords."""
    path = path.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    suffix = name.rpartition(".")[2] if "." in name[1:] else ""
    return bool(
        _SECRET_PATH.search(path) or (suffix in _DATA_SUFFIXES and _SECRET_WORD.search(name))
    )


def holds_private_key(text: str) -> bool:
    return bool(_PRIVATE_KEY.search(text))


def redact(text: str) -> str:
    return _KEY_IN_TEXT.sub(
        lambda found: (found["url"] or found["quoted"] or found["bare"] or "") + "[redacted]", text
    )
