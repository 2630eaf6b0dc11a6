import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.sources.remote import without_credentials
from librarian.sources.secrets import mask

# Put together here, so that this file holds nothing that a scanner would take for a live key.
AWS = "AKIA" + "Q7W3E9R1T5Y2U8I4"
GITHUB = "ghp" + "_" + "a1B2c3D4" * 4 + "e5F6"
KEY_LINE = "MIIEowIBAAKCAQEAu7Zq9" * 3
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{KEY_LINE}\nq2w=\n-----END RSA " + "PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", f'client = connect("{AWS}")', 'client = connect("REDACTED")'),
        ("README.md", f"export it as {GITHUB}.", "export it as REDACTED."),
        ("a.py", 'DB_PASSWORD = "correct horse"', 'DB_PASSWORD = "REDACTED"'),
        ("a.py", "api_key: str = 'k3y-w1th-digits'", "api_key: str = 'REDACTED'"),
        ("a.py", 'config["SECRET_KEY"] = "abcdef"', 'config["SECRET_KEY"] = "REDACTED"'),
        ("a.py", 'getenv("DB_PASSWORD", "s3cr3t-v4lue")', 'getenv("DB_PASSWORD", "REDACTED")'),
        ("a.py", 'DB_PASSWORD_PROD = "correct horse"', 'DB_PASSWORD_PROD = "REDACTED"'),
        ("a.yml", "POSTGRES_PASSWORD: password", "POSTGRES_PASSWORD: REDACTED"),
        ("a.go", 'dbPassword := "hunter22"', 'dbPassword := "REDACTED"'),
        ("a.ts", "const authToken = `9f8e7d6c5b4a3210`", "const authToken = `REDACTED`"),
        ("a.json", '{"clientSecret": "x\\"yz12", "id": 1}', '{"clientSecret": "REDACTED", "id": 1}'),
        ("a.yml", "db:\n  password: two words # why\n  host: db", "db:\n  password: REDACTED # why\n  host: db"),
        ("a.ini", "aws_secret_access_key = abc/def+ghi", "aws_secret_access_key = REDACTED"),
        ("pom.xml", "<password>hunter22</password>", "<password>REDACTED</password>"),
        ("a.py", 'URL = "postgres://app:p@ss@db/x"', 'URL = "postgres://app:REDACTED@db/x"'),
        (".env", "# ANY=old\nexport ANY=value\nEMPTY=\n", "# ANY=REDACTED\nexport ANY=REDACTED\nEMPTY=\n"),
        ("deploy/.env.local", 'A="two\nlines"\nB=1', "A=REDACTED\n\nB=REDACTED"),
        ("id_rsa", PEM, PEM.replace(KEY_LINE, "REDACTED").replace("q2w=", "REDACTED")),
        ("", "Rotate the key, it was password=hunter22x", "Rotate the key, it was password=REDACTED"),
    ],
)
def test_a_secret_is_masked_and_the_text_around_it_is_kept(path, text, expected):
    assert mask(text, path).text == expected


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("pod.yaml", "- name: DB_PASSWORD\n  value: §\n- name: PORT\n  value: 8080"),
        ("a.yaml", "db:\n  password: |\n    §\n  host: db\n"),
        ("a.yaml", "kind: Secret\ndata:\n  db: §\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  db: shop\n"),
        ("Dockerfile", "ENV DB_PASSWORD §"),
        ("Makefile", "PASSWORD ?= §"),
        ("a.c", '#define WIFI_PASSWORD "§"'),
        ("web.config", '<add key="DbPassword" value="§"/>'),
        ("a.cs", 'Open("Server=db;Password=§;Encrypt=true");'),
        ("a.py", 'get("https://example.com/?api_key=§&page=1")'),
        ("a.py", "# password=§, for now"),
        ("a.py", 'CONFIG = """\npassword: §\n"""'),
        ("a.py", 'PASSWORD = """§"""'),
        ("a.py", 'SECRET_KEY = (\n    "§"\n)'),
        ("a.py", 'getenv("DB_PASSWORD", default="§")'),
        ("a.php", "define( 'DB_PASSWORD', '§' );"),
        ("a.java", 'source.setPassword("§");'),
        ("a.go", 'var password string = "§"'),
        ("a.js", 'const dbPass = "§"'),
        ("a.js", 'const word = process.env.DB_PASSWORD || "§"'),
        ("a.ts", 'const apiKey =\n  "§";'),
        ("a.sql", "CREATE USER a WITH PASSWORD '§'; CREATE USER b IDENTIFIED BY '§';"),
        ("a.sh", "mysql --password § shop && curl -s -u admin:§ example.com"),
        ("a.ipynb", '"password = \\"§\\"\\n",'),
        ("redis.conf", "requirepass §"),
        ("a.ini", "password = §"),
        ("a.py", 'PASSWORD_PROD = "§"'),
        ("a.ts", 'const apiKeyAcme = "§", passwordOld2 = "§"'),
        ("a.yml", "SECRET_KEY_2024: §\ndb-password-eu-west: §"),
        ("Dockerfile", "ENV TOKEN_STAGING §"),
        ("compose.yml", "DB: ${DB_PASSWORD:-§}\nPASSWORD: ${PASSWORD_PROD-§}"),
        ("a.properties", "db=${DB_PASSWORD:§}"),
        ("locales/de.json", '{"apiKey": "§"}'),
    ],
)
def test_a_password_is_masked_however_it_is_given(path, template):
    assert mask(template.replace("§", "no-zebra9fish"), path).text == template.replace("§", "REDACTED")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'url = "/login?password=" + quote(word) + "&next=/"'),
        ("a.py", 'word = getpass("Password: ") or read("file")'),
        ("a.js", "const query = 'api_key=' + encode(key) + '&page=1'"),
        ("a.js", 'const type = hidden ? "password" : "text";'),
        ("a.py", f'START = "{PEM.splitlines()[0]}"\ndef loadCertificateChain(path, mode="rb"): pass'),
        ("a.py", "login(password=password1, user=user)\ntokens = tokens1+tokens2"),
        ("a.py", "def login(credentials: OAuth2Credentials, user): pass"),
        ("a.ts", "interface Login { token: OAuth2Token; password: Base64String }"),
        ("a.go", "token := oauth2Token"),
        ("a.py", 'urls = "http://localhost:8000?to=a@example.com", "postgres://%s:%s@%s/db"'),
        ("a.h", "#define END_TOKEN 0x12345678"),
        ("a.yml", "max_tokens: 4096"),
        ("a.py", "password = request.form['password']"),
        ("a.py", "def login(password: str, token: Token = None): pass"),
        ("a.py", 'token = "IDENTIFIER"'),
        ("a.py", 'if password == "": bypass = "the cache"'),
        ("a.py", 'FIELDS = ("password", "email")'),
        ("a.yml", "password: ${DB_PASSWORD}\ntoken: ${{ secrets.TOKEN }}\nid-token: write"),
        ("a.py", 'PASSWORD_HASH_ALGORITHM = "pbkdf2-sha256"\nPASSWORD_RESET = "reset"\nTOKEN_URL = "oauth2/token"'),
        ("a.yml", "PASSWORD_FILE: /run/secrets/db1\npassword_min_length: 1024\ntokenizer: cl100kbase"),
        ("compose.yml", "SECRET_KEY: ${SECRET_KEY:?Variable not set}"),
        ("a.tsx", 'label={shown ? "Hide password" : "Show password"}'),
        ("a.json", '{"password": "Password", "forgotPassword": "Forgot your password?"}'),
        ("a.json", '{"./basic-auth": "./src/auth.ts", "private_key": "/etc/tls/key.pem"}'),
        ("web/locales/de.json", '{"password": "Kennwort"}'),
        (".env.example", "PORT=8080"),
        ("a.md", "See https://example.com:8080/a@b and the task-0123456789012345678901234 label."),
    ],
)
def test_what_only_resembles_a_secret_is_left_alone(path, text):
    assert mask(text, path).text == text


PIECES = ["password", "token", "=", ":", " ", '"', "'", "\n", "\\", "hunter22", "İ", AWS, PEM, "://a:b@", "#"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["a.py", ".env", "a.yml", ".netrc"]))
def test_masking_never_moves_a_line(text, path):
    masked = mask(f"{text}\n{AWS}", path)
    assert masked.text.count("\n") == text.count("\n") + 1
    assert not masked.text.endswith(AWS)
    assert all("REDACTED" in masked.text.split("\n")[line - 1] for line, _ in masked.found)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://user:pw@example.com/a/b.git", "https://example.com/a/b.git"),
        ("https://t0ken@example.com/a/b@c", "https://example.com/a/b@c"),
        ("ssh://git:pw@example.com/a", "ssh://git@example.com/a"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
    ],
)
def test_a_url_loses_its_credentials(url, expected):
    assert without_credentials(url) == expected


def test_no_secret_reaches_a_table_a_reply_or_the_text_index(project):
    project.commit(
        {
            ".env": "ANYTHING=zebrafish\n",
            "config.yml": "password: zebrafish\n",
            "app.py": f'def connect(password="zebrafish"):\n    """Uses {AWS}."""\n',
        },
        message=f"Set the key to {AWS}",
    )
    project.git("remote", "add", "origin", "https://user:zebrafish@example.com/a.git")
    project.refresh()

    everything = repr(project.tables()) + project.run("show", "connect").out + project.run("status").out
    assert "zebrafish" not in everything
    assert AWS not in everything
    assert project.results("search", "zebrafish") == []
    assert project.column("SELECT subject FROM commits") == ["Set the key to REDACTED"]
    assert project.column("SELECT secrets FROM contents WHERE path = 'config.yml'") == [
        [{"line": 1, "kind": "password"}]
    ]
