"""Fake tokens are put together at run time, so that a forge's push protection lets this file through."""

import hashlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kyb.text.secrets import RULES, Finding, find_secrets, redact


def body(length, alphabet="aB3dE6gH9jK2mN5pQ8sT1vW4yZ7"):
    return (alphabet * length)[:length]


def hexadecimal(length):
    return body(length, "0f1e2d3c4b5a6978")


def key_block(label, lines):
    return f"-----BEGIN {label}-----\n{lines}\n-----END {label}-----"


GITHUB = "ghp_" + body(36)
KEY_LINES = f"{body(64)}\n{body(64)}\nAb+/Cd=="

TOKENS = [
    ("git kyb token", "kybt_" + hexadecimal(64)),
    ("GitHub token", GITHUB),
    ("GitHub token", "ghs_" + "a" * 36),
    ("GitHub token", "github_pat_" + body(22) + "_" + body(59)),
    ("GitLab token", "glpat-" + body(20)),
    ("Atlassian token", "ATATT3" + body(180)),
    ("Bitbucket token", "ATBB" + body(32)),
    ("CircleCI token", "CCIPAT_" + body(63)),
    ("AWS access key id", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("Google API key", "AIza" + body(35)),
    ("Google OAuth secret", "GOCSPX-" + body(28)),
    ("Azure client secret", "abc" + "8Q~" + body(34)),
    ("DigitalOcean token", "dop_v1_" + hexadecimal(64)),
    ("Vault token", "hvs." + body(90)),
    ("Terraform token", body(14) + ".atlasv1." + body(67)),
    ("Alibaba Cloud key id", "LTAI" + body(20)),
    ("Databricks token", "dapi" + hexadecimal(32)),
    ("Doppler token", "dp.pt." + body(43)),
    ("Grafana token", "glsa_" + body(41)),
    ("Netlify token", "nfp_" + body(36)),
    ("Supabase token", "sbp_" + hexadecimal(40)),
    ("Tailscale key", "tskey-" + "auth-" + body(40)),
    ("Slack token", "xoxb-" + "1234567890-1234567890-" + body(24)),
    ("Discord token", "M" + body(25) + ".G" + body(5) + "." + body(38)),
    ("Telegram bot token", "123456789" + ":AA" + body(33)),
    ("Anthropic key", "sk-ant-" + "api03-" + body(95)),
    ("OpenRouter key", "sk-or-v1-" + hexadecimal(64)),
    ("OpenAI key", "sk-" + body(48)),
    ("OpenAI key", "sk-" + "proj-" + body(40) + "_-" + body(40)),
    ("Hugging Face token", "hf_" + body(34)),
    ("Groq key", "gsk_" + body(52)),
    ("xAI key", "xai-" + body(80)),
    ("Perplexity key", "pplx-" + body(48)),
    ("Replicate token", "r8_" + body(37)),
    ("NVIDIA key", "nvapi-" + body(64)),
    ("LangSmith key", "lsv2_pt_" + hexadecimal(43)),
    ("npm token", "npm_" + body(36)),
    ("PyPI token", "pypi-" + "AgE" + body(100)),
    ("RubyGems key", "rubygems_" + hexadecimal(48)),
    ("NuGet key", "oy2" + hexadecimal(43)),
    ("Docker token", "dckr_pat_" + body(27)),
    ("Artifactory key", "AKCp" + body(69)),
    ("Stripe key", "sk_live_" + body(24)),
    ("SendGrid key", "SG." + body(22) + "." + body(43)),
    ("Twilio key", "SK" + hexadecimal(32)),
    ("Shopify token", "shpat_" + hexadecimal(32)),
    ("Linear key", "lin_api_" + body(40)),
    ("Notion token", "ntn_" + body(46)),
    ("Postman key", "PMAK-" + hexadecimal(24) + "-" + hexadecimal(34)),
    ("Sentry token", "sntryu_" + hexadecimal(64)),
    ("1Password token", "ops_" + "eyJ" + body(80)),
    ("Bedrock key", "ABSK" + body(110)),
    ("Brevo key", "xkeysib-" + hexadecimal(64) + "-" + body(16)),
    ("Dynatrace token", "dt0c01." + body(24).upper() + "." + body(64).upper()),
    ("Fly.io token", "fo1_" + body(43)),
    ("Heroku key", "HRKU-" + body(60)),
    ("New Relic key", "NRAK-" + body(27).upper()),
    ("OpenShift token", "sha256~" + body(43)),
    ("PlanetScale token", "pscale_pw_" + body(43)),
    ("Pulumi token", "pul-" + hexadecimal(40)),
    ("SonarQube token", "squ_" + hexadecimal(40)),
    ("Sourcegraph token", "sgp_" + hexadecimal(40)),
    ("Square token", "sq0atp-" + body(22)),
    ("JSON web token", "eyJ" + body(30) + ".eyJ" + body(60) + "." + body(43)),
    ("private key", "AGE-SECRET-" + "KEY-1" + body(58).upper()),
    ("private key", key_block("PRIVATE KEY", KEY_LINES)),
    ("private key", key_block("OPENSSH PRIVATE KEY", "abc")),
    ("private key", key_block("EC PRIVATE KEY", KEY_LINES).replace("\n", "\\n")),
    ("private key", key_block("EC PRIVATE KEY", KEY_LINES).replace("\n", " ")),
    ("private key", key_block("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES,0F\n\n" + KEY_LINES)),
    ("private key", key_block("PGP PRIVATE KEY BLOCK", "Version: 2\n\n" + KEY_LINES)),
]

# The kind, the text with "§" for the secret, and the secret.
IN_CONTEXT = [
    ("private key", "PuTTY-User-Key-File-3: ssh-rsa\n§\nPrivate-MAC: 0f", "Private-Lines: 3\n" + KEY_LINES),
    ("private key", "§\n\nThat was all of it.", "-----BEGIN RSA " + "PRIVATE KEY-----\n" + KEY_LINES),
    ("AWS secret key", "aws_secret_access_key = §", body(13) + "/" + body(26)),
    ("AWS secret key", "<name>fs.s3a.secret.key</name>\n<value>§</value>", body(40)),
    ("Azure access key", "AccountName=a;AccountKey=§;EndpointSuffix=b", body(86) + "=="),
    ("Azure SAS signature", "https://a.example/c?sv=2022&sig=§&sp=r", body(43) + "%3D"),
    ("Slack webhook", "https://hooks.slack.com/services/§", "T0123/B0123/" + body(24)),
    ("Discord webhook", "https://discord.com/api/webhooks/§", "1234567890/" + body(68)),
    ("Teams webhook", "https://a.webhook.office.com/webhookb2/§", body(73) + "/IncomingWebhook/" + body(69)),
    ("GitHub token", "fatal: unable to access 'https://§@forge.example/a.git/'", GITHUB),
    ("GitHub token", "https://x-access-token:§@forge.example/a.git", GITHUB),
    ("GitHub token", "GITHUB_TOKEN=§", GITHUB),
    ("GitHub token", "first\\n§", GITHUB),
    ("URL with a password", "postgres://app:§@db.example/app", "hunter2"),
    ("URL with a password", "redis://:§@cache:6379", "swordfish"),
    ("URL with a password", "amqp://me@corp.example:§@queue/a@b", "p@ss:w0rd"),
    ("URL with a password", "s3a://id:§@bucket/", "ab/cd+ef"),
    ("URL with a password", "ftp://me:§@host", "123456"),
    ("Authorization header", "curl -H 'Authorization: Bearer §'", "abc123def456"),
    ("Authorization header", '{"authorization": "Basic §"}', "dXNlcjpwYXNz"),
    ("bearer token", "send Bearer § along", body(32)),
    ("password", "password=§", "hunter2"),
    ("password", "password: §", "hunter2"),
    ("password", "password: §", "swordfish"),
    ("password", "password: §", "123456"),
    ("password", "password:§", "Tr0ub4dor&3"),
    ("password", "password: §", "correct-horse-battery-staple"),
    ("password", "Log in with password: §, then wait.", "hunter2"),
    ("password", "The password: §.", "S3cr3t!pass"),
    ("password", "**Password:** `§`", "hunter2"),
    ("password", 'DB_PASSWORD="§"', 'hun\\"ter2'),
    ("password", 'DB_PASSWORD="§"', "correct horse battery staple"),
    ("password", "PGPASSWORD=§ psql", "swordfish"),
    ("password", "DB_PASS=§", "$ecr3t99"),
    ("password", "mysql --password=§ app", "hunter2"),
    ("password", "login --password § now", "hunter2"),
    ("password", "jdbc:mysql://db/a?password=§&ssl=true", "hunter2"),
    ("password", "Uid=sa;Pwd=§;Database=a", "hunter2"),
    ("password", 'password: str = "§"', "hunter2"),
    ("password", "'passwd' => '§',", "hunter2"),
    ("password", '{\\"password\\": \\"§\\"}', "hunter2"),
    ("password", "<password>§</password>", "hunter2"),
    ("password", "the staging password is §.", "hunter2"),
    ("password", "password=connect(password=§)", "hunter2"),
    ("password", "password=§ next", body(5000)),
    ("password", 'password="§" next', body(200) + " , " + body(200)),
    ("secret key", '{"api_key": "§"}', hexadecimal(32)),
    ("secret key", "X-Api-Key: §", "123e4567-e89b-12d3-a456-426614174000"),
    ("token or secret", "client_secret=§", "swordfish"),
    ("token or secret", "SECRET: §", "hunter2"),
    ("token or secret", "token = '§'", hexadecimal(40)),
    ("token or secret", "//registry.example/:_authToken=§", body(30)),
    ("password", "DB_PASSWORD_PROD=§", body(12)),
    ("password", "DB_PASSWORD_PROD=§", "swordfish"),
    ("password", "DB_PASSWORD=§", "Summer.Rain2024"),
    ("password", "DB_PASSWORD=§", "ab3[Xy]9Qz"),
    ("password", "DB_PASSWORD=§", "Xk9(mQ2)vLp7"),
    ("password", "ALTER ROLE app WITH PASSWORD '§';", "swordfish"),
    ("password", "CREATE USER app IDENTIFIED BY '§';", body(12)),
    ("password", '{"pass": "§"}', body(12)),
    ("password", "password:\n  §\nhost: db", body(12)),
    ("password", "- name: DB_PASSWORD\n  value: §", body(12)),
    ("password", "| User | Password |\n|---|---|\n| build2x | none |\n| app | § |", body(12)),
    ("password", "app:§@tcp(db:3306)/shop", body(12)),
    ("password", "İ Пароль: §", body(12)),
    ("token or secret", "STRIPE_KEY=§", hexadecimal(32)),
    ("password in a command", "curl -s \\\n  -u admin:§ https://example.com", body(12)),
    ("password in a command", "mysql -u root -p§ shop", "swordfish"),
    ("password in a command", "docker login -u ci -p '§' example.com", body(12)),
]

HARMLESS = [
    "Time to first token: 1.2sec",
    "token: 15-minute lifetime",
    "existingSecret: postgres-creds-v2",
    "Design token: color.blue.500",
    "SERVICE_API_KEY=local-key",
    "Create API key: `gcloud services api-keys create --display-name=ci2`",
    "Create API key:\n`make-key --name ci2`",
    "Get the token: `./scripts/token2.sh`",
    "Reset password: `bin/rails users:reset`",
    "cost per token: $0.002",
    "token: 128k-context",
    "secret: app-tls-2024",
    "password:\n  secretKeyRef:\n    name: db2",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: {name: db-v2, key: password}",
    "DB_PASSWORD_FILE=/run/secrets/db2",
    "PASSWORD_MIN_LENGTH=12",
    "password_hash: " + hexadecimal(32),
    "cache key: " + hexadecimal(32),
    "PUBLIC_KEY=" + body(44),
    "key: " + hexadecimal(40),
    "--- PASS: TestLogin2 (0.01s)",
    "mysql -u root -p shop2024",
    "mysql -h db -P3306 -p$MYSQL_PWD",
    "curl -u user:password https://example.com and curl -u $USER:$TOKEN",
    "docker login -u ci -p $CI_TOKEN && docker run -p 8080:80 app",
    "docker login example.com && mkdir -p build2/Out",
    "After login run ssh -p 2222 host",
    "the password is AES256-encrypted",
    "password: Argon2id",
    "Fix login " + hexadecimal(40),
    "convert the password to Base64URL",
    "password=md5(pw)+salt",
    "pass: Phase2",
    "",
    "the password: it must be rotated monthly",
    "Password: rotate monthly, and never share it",
    "password: required",
    "Password: incorrect",
    "Token: expired",
    "The secret: patience",
    "the password is base64 encoded, and the password is stored in 1Password",
    "password: 1Password",
    "password: 12 characters at least",
    "password: см. хранилище",
    "Enter password:\nhunter2 is not on that line",
    '"password": "Enter your password"',
    'print("password: " + password + "!")',
    'input("Password: ").strip("x1")',
    *(
        f"{name}{placeholder}"
        for name in ("password=", "api_key: ", "Authorization: Bearer ")
        for placeholder in (
            *("<token>", "${VAR}", "$VAR", "{{ x }}", "%s", "xxxx", "****", "...", "your-token-here"),
            *("REDACTED", "[secret]", '""', '"${VAR}"', "$(cat file)", "YOUR_API_KEY", "changeme"),
        )
    ),
    "token=ghp_xxxxxxxx…",
    "ghp_" + "x" * 36,
    "AKIA" + "X" * 16,
    "sk-ant-" + "your-api-key-goes-here",
    "tokens start with ghp_, xoxb- or sk-ant-",
    "password = getPassword()",
    'token = os.environ["T"]',
    "password: str",
    "def read(name, pwd=None):",
    "info(token=token).sha",
    "user_pass = '%s:%s' % pair",
    "bind.password=00000",
    "-e ACCESS_KEY=access",
    "AuthMethod TOKEN: code=82, mechanism=DIGEST",
    "password: Optional[str] = None",
    "password: SecretStr",
    "this.password = password;",
    "connect(user=user, password=db_password)",
    "password = settings.DB_PASSWORD",
    "if password == other1:",
    "max_tokens=4096",
    "max_token=4096",
    "next_page_token=" + body(30),
    "private_key: ~/.ssh/id_ed25519",
    "private_key=/etc/ssl/server1.key",
    "secret: kv/team2/db",
    "secret: my-tls-secret",
    "PWD=/home/me/src",
    "id-token: write",
    "root ALL=NOPASSWD: /usr/bin/systemctl",
    "cat /etc/passwd: permission denied",
    "use --password to give one",
    "Authorization: Bearer tokens are short-lived",
    "fixed in " + hexadecimal(40),
    "123e4567-e89b-12d3-a456-426614174000",
    "git@host:path/repo.git",
    "ssh://git@host:22/path",
    "https://host:8080/a@b",
    "https://host:${PORT}/a@b",
    "http://[::1]:80/a@b",
    "docker://alpine:3.19@sha256:" + hexadecimal(64),
    "postgres://user:password@host and redis://:${PASS}@host",
    "task-" + hexadecimal(32),
    "risk-assessment-for-the-third-quarter",
    "sk-learn-pipeline-for-the-ranking-model",
    "The file starts with -----BEGIN RSA " + "PRIVATE KEY----- and has no passphrase.",
    key_block("PRIVATE KEY", "..."),
    key_block("CERTIFICATE", KEY_LINES),
]


def kinds_and_texts(text):
    return [(finding.kind, text[finding.start : finding.end]) for finding in find_secrets(text)]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_a_token_is_found_whole_wherever_it_stands(kind, token):
    for frame in ("§", "Use §.", '("§")', "İß \udcff 密钥§。"):
        assert kinds_and_texts(frame.replace("§", token)) == [(kind, token)]


@pytest.mark.parametrize(("kind", "frame", "secret"), IN_CONTEXT, ids=[frame for _, frame, _ in IN_CONTEXT])
def test_a_secret_is_known_by_its_context(kind, frame, secret):
    text = frame.replace("§", secret)
    assert kinds_and_texts(text) == [(kind, secret)]
    assert redact(text) == frame.replace("§", "[secret]")
    assert find_secrets(redact(text)) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_passes(text):
    assert kinds_and_texts(text) == []
    assert redact(text) == text


def test_every_kind_has_an_example():
    assert {rule.kind for rule in RULES} == {example[0] for example in TOKENS + IN_CONTEXT}


def test_every_rule_compiles_and_can_be_triggered():
    for rule in RULES:
        assert all(re.compile(pattern) for pattern in (rule.pattern, rule.lead, rule.rest))
        assert all(trigger and trigger == trigger.lower() for trigger in rule.trigger_words)


def test_a_finding_holds_a_fingerprint_and_not_the_secret():
    fingerprint = hashlib.sha256(b"hunter2").hexdigest()[:12]
    assert find_secrets("password=hunter2") == [Finding("password", 9, 16, fingerprint)]


def test_a_newer_rule_does_not_change_the_fingerprint_of_a_basic_finding():
    text = f"curl -u a:{GITHUB}!x"
    [finding] = find_secrets(text)
    assert finding.fingerprint == find_secrets(GITHUB)[0].fingerprint
    assert redact(text) == "curl -u a:[secret]"


def test_overlapping_secrets_are_redacted_as_one():
    assert redact(f'password="{GITHUB} +2" and {GITHUB}') == 'password="[secret]" and [secret]'


def test_a_secret_is_found_after_a_long_run_of_near_misses():
    for near_miss in (
        "sk-",
        "eyJ",
        "://a:1/",
        "token=a(",
        "-----BEGIN ",
        "ghp_xxxxxxxx",
        "curl -u ",
        "key_",
        "| a ",
    ):
        assert redact(near_miss * 2000 + " " + GITHUB).endswith(" [secret]")


FRAGMENTS = st.sampled_from(
    [GITHUB, "password", "token", "=", ": ", '"', " ", "\n", "://", "@", ":", "hunter2", "İ", "\udcff", "sk-"]
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(FRAGMENTS | st.text(max_size=3), max_size=20).map("".join))
@pytest.mark.slow
def test_findings_are_ordered_and_apart_and_no_token_survives(noise):
    text = f"{noise} {GITHUB} {noise}"
    position = 0
    for finding in find_secrets(text):
        assert position <= finding.start < finding.end <= len(text)
        position = finding.end
    assert f" {GITHUB} " not in redact(text)
