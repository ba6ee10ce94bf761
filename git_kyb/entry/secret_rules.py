"""What a secret looks like: the table of rules, and the tests that tell a value from a stand-in.

A rule's pattern is matched where one of its triggers starts. To keep a scan linear, a pattern may fail
only after a bounded stretch, or after a run of characters inside which it cannot start again.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

# Patterns stay strings until needed: compiling them all would cost more than most commands do.
compiled: Callable[[str], re.Pattern[str]] = cache(lambda pattern: re.compile(pattern, re.ASCII))


# A value is judged by this much of its beginning, so that a long one costs no more than a short one.
_JUDGED_LENGTH = 120


class Rule(NamedTuple):
    kind: str
    triggers: str  # lower case, separated by "|"; they fire in any letter case
    pattern: str  # the secret is the group "secret", or else the whole match
    confirm: Callable[[re.Match[str]], bool]
    lead: str = ""  # what must stand just before the trigger; it is part of the secret
    rest: str = ""  # how a confirmed secret goes on, where the pattern reads only its beginning


def _is(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def _has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


# Stand-ins: what is written where a secret would be.

_MASKED = r"(?i)x{6}|xxxx[-_/]xxxx|(?<![a-z0-9])(?:your[-_]|redacted|placeholder)|your[a-z]*here"
_PLACEHOLDER = (
    r"(?i)^(?:[<\[{(]|\$[{(]|[#%]\{|%\(|<%|\\\$|(?:%[sdrvq]\W?)+$|%\w+%$|@\w+@$|__\w+__$|your|enc[\[(])"
    r"|^(?-i:\$[A-Z_][A-Z0-9_]*|\$[A-Za-z_]+|\$\d)(?:$|[:/.])|\$\{|\{\{|<[a-z_ -]+>"
    r"|^[x0\W_]*$|xxxx|\*\*\*|\.\.\.|…|••|[-_ ]here$|^(?:change|replace|insert)[-_ ]?(?:me|this|with)"
    r"|redacted|placeholder|^(?:example|dummy|fake|sample)(?:[-_ ]?[a-z]+)?$"
)
_LOCATION = (
    r"(?i)(?:~|\.\.?)/.*|[a-z]:\\.*|[a-z][a-z0-9+]*://.*|(?:arn|vault|env|file|ref|secretref):.*"
    r"|(?-i:/?[a-z.][a-z0-9._-]*(?:/[\w.-]+)+/?|/(?:Users|Library|Volumes)/.*|/[a-z]+)"
    r"|[\w./-]+\.(?:pem|key|p12|pfx|jks|jceks|keytab|txt|json|ya?ml|env|gpg|md|xml|java|py)(?::\d+)?"
)
# Terms of the trade that mix letters and digits, as passwords do.
_TECHNICAL = (
    r"(?i)(?:(?:sha|md|aes|rsa|base|utf|argon|pbkdf|oauth|[hre]s|ed|x|pkcs|u?int|[ui]|uuid|v|krb|rfc|tls)"
    r"-?\d{1,5}(?:id)?|1password|k8s|s3a?|ec2|[2m]fa|\d+-?(?:bits?|bytes?|chars?|days?|ms|[smhd]))(?:-[a-z]+)*"
    r"|\d{4}-\d\d-\d\d(?:t[\d:.z]+)?|v?\d+(?:\.\d+)+|#\d+|(?-i:[A-Z]{2,}-\d+)"
)
_CODE = (
    r"[&*!@:]?[A-Za-z_]+\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?"  # settings.db.password
    r"|[&*!]?[A-Za-z_][\w.:>?!-]*[(\[<].*"  # getPassword(), os.environ["T"], Option<String>
)
_WORDS = (
    r"[-&*!@:_]*(?:[A-Z]?[a-z]{2,}|[A-Z]{2,})(?:[-_/:'|]+[A-Za-z][a-z]*|_[A-Z]+|[A-Z][a-z]{2,})*+[A-Z]*[:?]?"
)
# Letter case and digits alternate as they do in base64, and not in names or paths.
_LOOKS_RANDOM = r"(?:[a-z]\d{0,2}[A-Z]+\d|\d[a-z]+[A-Z]).*(?:\d[A-Za-z]|[A-Z]{2}[a-z])"
_NAMES_A_SECRET = r"(?i)pass|pwd|secret|token|key|cred"
_PARTICIPLE_OR_ADJECTIVE = r"(?i)[a-z]{3,}(?:ed|ing|[ai]ble|tions?|ly|less|ive)"
_SENTENCE = r"(?i)\b(?:an?|the|is|are|be|to|of|for|in|from|not?|must|your?|enter|see|pass\w+)\b|[:%{]"
_ORDINARY_WORDS = frozenset(
    """a absent alphanumeric an and any are argon array as ask async at auto await bad basic bcrypt be bearer
    blank bool boolean broken buffer byte bytes can cannot char correct data default do empty enter env
    environment error false field file foo for from good hash hidden if in incorrect input int integer
    invalid is it keychain login mandatory may mismatch must n/a name needed new nil no none not nothing null
    number object of off ok okay on optional or pass passphrase passwd password plain plaintext please
    prompt pw pwd reset same scrypt see self set short should stdin str string strong tbd text the this to
    todo token too true type undefined unknown unset use used valid value varchar vault was weak with wrong
    yes""".split()  # noqa: SIM905
)


def _is_stand_in(value: str) -> bool:
    return value.lower() in _ORDINARY_WORDS or _has(_PLACEHOLDER, value)


def _text_before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 24) : match.start()]


def _is_unmasked(match: re.Match[str]) -> bool:
    return not _has(_MASKED, match[0])


def _is_unmasked_and_not_words(match: re.Match[str]) -> bool:
    """Confirm a token whose prefix is so short that an ordinary name may begin with it."""
    return _is_unmasked(match) and _has(
        r"[A-Za-z0-9]{16}|(?:[a-z][A-Z0-9]\w*?){3}", match[0][:_JUDGED_LENGTH]
    )


def _is_url_password(match: re.Match[str]) -> bool:
    password = match["secret"]
    is_port_and_path = _has(r"(?i)^(?:\d*|\w*port)[/?#,;]", password)
    return not (is_port_and_path or _is_stand_in(password) or _is(r"[A-Z]+(?:_[A-Z]+)+", password))


def _is_header_value(match: re.Match[str]) -> bool:
    value = match["secret"][:_JUDGED_LENGTH].rstrip(".")
    cut_short = match.string.startswith(("…", "*"), match.end())
    return not (
        cut_short
        or _is_stand_in(match["secret"])
        or _is(_TECHNICAL, value)
        or (_is(_WORDS, value) and not _is(r"[a-z]{20,}", value))
    )


def _is_literal(value: str, *, quoted: bool, word_counts: bool) -> bool:
    """Whether what follows a secret's name is the secret, rather than prose, code or a stand-in."""
    value = value[:_JUDGED_LENGTH]
    if len(value) < 4 or _is_stand_in(value) or _is(_TECHNICAL, value):
        return False
    is_code = _is(_CODE, value) and (not quoted or _has(_NAMES_A_SECRET, value))
    if (is_code or _is(_LOCATION, value)) and not _has(_LOOKS_RANDOM, value):
        return False
    if not value.isascii() and not _has(r"[A-Za-z0-9]{4}", value):
        return False  # prose in another script
    if " " in value:
        return word_counts and value == value.strip() and not _has(_SENTENCE, value)
    if value.isdigit():
        return word_counts or len(value) >= 16
    if not _is(_WORDS, value) or _is(r"[a-z]{20,}", value):
        return word_counts or len(value) >= 6
    if _is(r"[A-Z]+(?:_[A-Z]+)+", value) or _is(_PARTICIPLE_OR_ADJECTIVE, value):
        return False
    is_variable = _has(r"_|^[a-z]+[A-Z]|^[-&*!@:]|[a-z](?:Str|String|Field)$", value)
    return word_counts and (quoted or not is_variable)


def _is_assigned_literal(match: re.Match[str], *, word_counts: bool) -> bool:
    value = match["secret"]
    if value.lower() in match["name"].lower():
        return False  # ACCESS_KEY=access
    if match["quote"]:
        closes_a_prompt = value.startswith((")", ","))  # input("Password: ").strip("\n")
        return not closes_a_prompt and _is_literal(value, quoted=True, word_counts=word_counts)
    if match["separator"] == ":" and "@" in value and _has(r"://[\w.-]*$", _text_before(match)):
        return False  # a user's name in a URL, whose own rule knows where the password ends
    if match["separator"].endswith(" ") and _is(r"[a-z]+=\w{1,8}", value):
        return False  # the next field of a log line
    following = match.string[match.end() : match.end() + 40]
    if following.startswith(("...", "…")):
        return False
    # A plain word is a value only where no sentence goes on after it, and no list of arguments.
    is_setting = match["separator"] == "=" and not following.startswith((",", ")"))
    stands_alone = _has(r"^[ \t]*(?:[\r\n#`]|$)", following)
    return _is_literal(value, quoted=False, word_counts=word_counts and (is_setting or stands_alone))


def _is_chosen_by_a_person(match: re.Match[str]) -> bool:
    """Confirm the value assigned to a password, which may be any word."""
    return _is_assigned_literal(match, word_counts=True)


def _is_issued_by_a_machine(match: re.Match[str]) -> bool:
    """Confirm a token or key.

    These names have everyday meanings, so a plain word counts only in a setting.
    """
    before = _text_before(match)
    if _has(r"(?i)(?:next|page|continuation|sync|fencing|cancel\w*|[bep]os|eo[ft]|pad|unk)[-_ ]?$", before):
        return False
    name = match["name"].lower()
    is_qualified = name not in ("token", "secret") or _has(
        r"(?i)(?:api|auth|access|client|app|jwt)_?$", before
    )
    is_variable = match["name"].isupper() and not match["secret"].isdigit()
    is_setting = bool(match["quote"]) or match["separator"] == "="
    return _is_assigned_literal(match, word_counts=is_setting and (is_qualified or is_variable))


def _is_more_than_a_word(match: re.Match[str]) -> bool:
    """Confirm a value that follows its name after a space. It needs a digit: a plain word is just prose."""
    value = match["secret"]
    return _has(r"\d", value) and _is_literal(value, quoted=False, word_counts=False)


def _is_element_text(match: re.Match[str]) -> bool:
    return _is_literal(match["secret"], quoted=True, word_counts=match[0][0] in "pP")


# Pieces of patterns.

# A word starts here, or an escape such as "\n" or "%3D" has just ended.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-fA-F]"
_BASE64 = "[A-Za-z0-9+/=]"
_BASE64URL = r"[\w-]"

_CLOSE_NAME = r"""(?:\\?["'`]\]?|\*\*)?"""
_SEPARATOR = (
    r"(?P<separator>[ \t]{0,40}(?:: ?[&\w]{3,9} = |:=|=>|=(?![=~])|:(?!:)|：)(?:\*\*(?= ))?[ \t]{0,40})"
)
# An unquoted value ends at punctuation, unless a short tail follows that is no further field: Tr0ub4dor&3.
_BARE = r"""(?:[^\s"'`,;&)\\]|[,;&)](?![.:])(?=[^\s"'`,;&)\\]{1,20}(?:\s|$))(?![\w.-]{1,20}[=:]))"""
_BARE_VALUE = rf"{_BARE}{{1,{_JUDGED_LENGTH}}}(?<![.\]}}])"
_BARE_REST = rf"{_BARE}*(?<![.\]}}])"
_VALUE = (
    r"""(?:[bru]?(?P<quote>\\?["'`]))?"""
    rf"(?P<secret>(?(quote)(?:(?!(?P=quote))(?:\\.|[^\r\n]))++|{_BARE_VALUE}))"
)
_PASSWORD_NAMES = "password|passwd|passphrase|pwd|_pass|.pass|-pass"
_TOKEN_NAMES = "token|secret|credential"
_KEY_NAMES = "|".join(
    f"{owner}{joint}key"
    for owner in ("api", "secret", "access", "private", "auth", "account", "signing", "encryption", "master")
    for joint in ("", "_", "-", ".", " ")
)

_KEY_GAP = r"""(?:[\s"'>+,#]|\\[nr])"""


def _any_of(words: str) -> str:
    return "(?:" + words.replace(".", r"\.") + ")"


def _token(kind: str, prefixes: str, body: str, *, ambiguous: bool = False) -> Rule:
    confirm = _is_unmasked_and_not_words if ambiguous else _is_unmasked
    return Rule(kind, prefixes.lower(), _START + _any_of(prefixes) + body, confirm)


def _webhook(kind: str, addresses: str, path: str) -> Rule:
    return Rule(kind, addresses, f"{_any_of(addresses)}(?P<secret>{path})", _is_unmasked)


def _pair(kind: str, names: str, confirm: Callable[[re.Match[str]], bool]) -> Rule:
    name = rf"(?P<name>(?i:{_any_of(names)}(?:_base|_?\d)?))"
    return Rule(kind, names, name + _CLOSE_NAME + _SEPARATOR + _VALUE, confirm, rest=_BARE_REST)


# Where findings overlap, the earlier row names the kind: specific rules come first.
RULES: tuple[Rule, ...] = (
    # Private keys. The first line alone is how people talk about one, so some of the body must follow.
    Rule(
        "private key",
        "--begin |-- begin ",
        r"-- ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{2,5}"
        rf"(?:{_KEY_GAP}{{1,40}}+[A-Z][\w-]{{2,20}}: [^\r\n\\]{{0,100}}+){{0,5}}{_KEY_GAP}{{0,80}}+"
        rf"(?:{_BASE64}{{16,}}+|{_BASE64}{{3,15}}+(?=\s{{1,40}}--))",
        _is_unmasked,
        lead=r"-{1,3}",
        rest=rf"(?:(?:{_KEY_GAP}|{_BASE64}|\.)*+-{{2,5}} ?END [A-Z0-9 ]{{1,50}}-{{2,5}}"
        rf"|(?:{_KEY_GAP}++{_BASE64}{{16,}}+)*+(?:\s++{_BASE64}++(?![^\r\n]))?)",
    ),
    Rule(
        "private key",
        "private-lines:",
        rf"Private-Lines: \d{{1,4}}{_KEY_GAP}{{1,40}}+{_BASE64}{{16,}}+",
        _is_unmasked,
        rest=rf"(?:{_KEY_GAP}++{_BASE64}++(?![^\r\n\\]))*+",
    ),
    _token("private key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    _token("git kyb token", "kybt_", "[0-9a-f]{64}"),
    # Forges
    _token("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", _ALNUM + "{20,}"),
    _token("GitHub token", "github_pat_", r"\w{30,}", ambiguous=True),
    _token(
        "GitLab token",
        "glpat-|gldt-|glrt-|glcbt-|glptt-|glft-|gloas-|glsoat-|glimt-|glagent-|GR1348941",
        r"[\w-]{18,}(?:\.\w\w\.\w{8,})?",
    ),
    _token("Atlassian token", "ATATT3|ATCTT3", r"[\w=-]{30,}"),
    _token("Bitbucket token", "ATBB|BBDC-", r"[\w+/=-]{24,}"),
    _token("CircleCI token", "CCIPAT_|CCIPRJ_", r"\w{40,}"),
    # Clouds
    _token("AWS access key id", "AKIA|ASIA|ABIA|ACCA", "[A-Z0-9]{15,18}(?![A-Za-z0-9])"),
    Rule(
        "AWS secret key",
        "secret",
        r"(?i:secret[-_. ]?(?:access[-_. ]?)?key)(?:\W{1,8}?|</name>\s{0,40}<value>| is )"
        rf"(?P<secret>[A-Za-z0-9+/]{{40}})(?!{_BASE64})",
        _is_unmasked,
    ),
    _token("Google API key", "AIza", _BASE64URL + "{30,}"),
    _token("Google OAuth secret", "GOCSPX-|ya29.", r"[\w.-]{24,}(?<!\.)"),
    Rule(
        "Azure access key",
        "accountkey=|sharedaccesskey=",
        rf"(?i:[a-z]+)=(?P<secret>{_BASE64}{{40,}})",
        _is_unmasked,
    ),
    Rule("Azure SAS signature", "sig=", r"(?<=[?&;])sig=(?P<secret>[A-Za-z0-9%+/=]{40,})", _is_unmasked),
    Rule("Azure client secret", "8q~|7q~", r"[78]Q~[\w~.-]{30,}(?<!\.)", _is_unmasked, lead=r"[\w~.-]{3}"),
    _token("DigitalOcean token", "dop_v1_|doo_v1_|dor_v1_", _ALNUM + "{40,}"),
    _token("Vault token", "hvs.|hvb.|hvr.", _BASE64URL + "{24,}", ambiguous=True),
    Rule("Terraform token", ".atlasv1.", r"\.atlasv1\.[\w=-]{40,}", _is_unmasked, lead=_ALNUM + "{14}"),
    _token("Alibaba Cloud key id", "LTAI", _ALNUM + "{16,20}(?![A-Za-z0-9])"),
    _token("Databricks token", "dapi", _HEX + "{32,}"),
    _token("Doppler token", "dp.pt.|dp.sa.|dp.ct.", _ALNUM + "{36,}"),
    _token("Grafana token", "glsa_|glc_", r"[\w+/=]{32,}", ambiguous=True),
    _token("Netlify token", "nfp_", _ALNUM + "{32,}"),
    _token("Supabase token", "sbp_|sb_secret_", _BASE64URL + "{30,}", ambiguous=True),
    _token("Tailscale key", "tskey-", _BASE64URL + "{24,}", ambiguous=True),
    # Chat
    _token("Slack token", "xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxc-|xoxe-|xapp-", r"\d[A-Za-z0-9-]{9,}"),
    _webhook(
        "Slack webhook",
        "hooks.slack.com/services/|hooks.slack.com/workflows/|hooks.slack.com/triggers/",
        rf"(?:\w{{1,30}}/){{2,3}}{_ALNUM}{{16,}}",
    ),
    _webhook(
        "Discord webhook", "discord.com/api/webhooks/|discordapp.com/api/webhooks/", r"\d{5,25}/[\w-]{30,}"
    ),
    _webhook("Teams webhook", "webhook.office.com/webhookb2/", r"[\w@-]{36,80}/IncomingWebhook/[\w/-]{32,}"),
    # A Discord token has no fixed prefix; its second part, a timestamp, starts with one of few letters.
    Rule(
        "Discord token",
        ".g|.h|.x|.y|.z",
        r"(?<=[\w-]{24})\.[GHXYZ][\w-]{5}\.[\w-]{27,}",
        _is_unmasked,
        lead=r"(?<![\w-])[MNO][\w-]{23,27}",
    ),
    Rule("Telegram bot token", ":aa", r":AA[\w-]{30,}", _is_unmasked, lead=r"\d{6,12}"),
    # Model vendors
    _token("Anthropic key", "sk-ant-", _BASE64URL + "{20,}", ambiguous=True),
    _token("OpenRouter key", "sk-or-v1-", _ALNUM + "{32,}"),
    _token("OpenAI key", "sk-", _BASE64URL + "{20,}", ambiguous=True),
    _token("Hugging Face token", "hf_|api_org_", _ALNUM + "{30,}"),
    _token("Groq key", "gsk_", _ALNUM + "{30,}"),
    _token("xAI key", "xai-", _ALNUM + "{30,}"),
    _token("Perplexity key", "pplx-", _ALNUM + "{30,}"),
    _token("Replicate token", "r8_", _ALNUM + "{30,}"),
    _token("NVIDIA key", "nvapi-", _BASE64URL + "{40,}", ambiguous=True),
    _token("LangSmith key", "lsv2_pt_|lsv2_sk_", r"\w{32,}"),
    # Package registries
    _token("npm token", "npm_", _ALNUM + "{30,}"),
    _token("PyPI token", "pypi-AgE", _BASE64URL + "{30,}"),
    _token("RubyGems key", "rubygems_", _ALNUM + "{40,}"),
    _token("NuGet key", "oy2", "[a-z0-9]{43}(?![A-Za-z0-9])"),
    _token("Docker token", "dckr_pat_|dckr_oat_", _BASE64URL + "{24,}"),
    _token("Artifactory key", "AKCp", _ALNUM + "{60,}"),
    # Payments, mail and other services
    _token("Stripe key", "sk_live_|sk_test_|rk_live_|rk_test_|whsec_", _ALNUM + "{16,}"),
    _token("SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{30,}"),
    _token("Twilio key", "SK", "[0-9a-f]{32}(?![A-Za-z0-9])"),
    _token("Shopify token", "shpat_|shpca_|shppa_|shpss_", _ALNUM + "{30,}"),
    _token("Linear key", "lin_api_", _ALNUM + "{30,}"),
    _token("Notion token", "ntn_", _ALNUM + "{40,}"),
    _token("Postman key", "PMAK-", "[0-9a-f-]{50,}"),
    _token("Sentry token", "sntrys_|sntryu_", r"[\w+/=]{40,}"),
    # Secrets known by their shape or their place
    Rule(
        "JSON web token",
        "eyj",
        _START
        + r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{3,}+(?:\.[\w-]*+\.(?=[\w-])|\.)[\w-]{3,}+(?:\.[\w-]{8,}+){0,2}",
        _is_unmasked,
    ),
    Rule(
        "URL with a password",
        "://",
        r"""://[^\s:/?#\[\]"'`]{0,200}+:(?P<secret>(?:[^\s@:"`]|:(?!//)){1,2000}+(?:@[^\s@/"'`,]{1,100}+(?=@))*+)"""
        r"@(?!sha256:)(?=[\w\[$<{/])",
        _is_url_password,
    ),
    Rule(
        "Authorization header",
        "authorization",
        r"""(?i:authorization[\\"'\]]{0,3} ?[:=,]>?[ \t\\"'`]{0,8}"""
        r"(?:bearer|basic|token|bot|apikey|negotiate)) +(?P<secret>[\w.~+/=-]{6,})",
        _is_header_value,
    ),
    Rule("bearer token", "bearer ", _START + r"Bearer (?P<secret>[\w.~+/=-]{20,})", _is_header_value),
    _pair("password", _PASSWORD_NAMES, _is_chosen_by_a_person),
    _pair("secret key", _KEY_NAMES, _is_issued_by_a_machine),
    _pair("token or secret", _TOKEN_NAMES, _is_issued_by_a_machine),
    Rule(
        "password",
        "-password |-token |-secret |-api-key ",
        rf"""(?<=-)-[a-z-]{{5,8}} ["']?(?P<secret>{_BARE_VALUE})""",
        _is_more_than_a_word,
        rest=_BARE_REST,
    ),
    Rule(
        "password",
        "password is ",
        rf"""(?i:password is )["'`]?(?P<secret>(?=\S{{0,40}}[A-Za-z]){_BARE_VALUE})""",
        _is_more_than_a_word,
        rest=_BARE_REST,
    ),
    Rule(
        "password",
        "password>|password</name>|secret>|secret</name>|token>|apikey>",
        r"[A-Za-z]{5,8}(?:>|</name>\s{0,40}<value>)(?P<secret>[^\s<>]{1,500}+)</",
        _is_element_text,
    ),
)
