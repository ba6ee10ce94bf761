"""Telling a secret value from a stand-in, a name, a path, code or prose."""

import re

from git_kyb.text.secret_rules.rule import (
    JUDGED_LENGTH,
    compiled,
    has,
    matches,
)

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
TECHNICAL = (
    r"(?i)(?:(?:sha|md|aes|rsa|base|utf|argon|pbkdf|oauth|[hre]s|ed|x|pkcs|u?int|[ui]|uuid|v|krb|rfc|tls)"
    r"-?\d{1,5}(?:id)?|1password|k8s|s3a?|ec2|[2m]fa|\d+-?(?:bits?|bytes?|chars?|days?|ms|[smhd]))(?:-[a-z]+)*"
    r"|\d{4}-\d\d-\d\d(?:t[\d:.z]+)?|v?\d+(?:\.\d+)+|#\d+|(?-i:[A-Z]{2,}-\d+)"
)
_CODE = (
    r"[&*!@:]?[A-Za-z_]+\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?"  # settings.db.password
    r"|[&*!]?[A-Za-z_][\w.:>?!-]*[(\[<].*"  # getPassword(), os.environ["T"], Option<String>
)
WORDS = (
    r"[-&*!@:_]*(?:[A-Z]?[a-z]{2,}|[A-Z]{2,})(?:[-_/:'|]+[A-Za-z][a-z]*|_[A-Z]+|[A-Z][a-z]{2,})*+[A-Z]*[:?]?"
)
# Letter case and digits alternate as they do in base64, and not in names or paths.
_LOOKS_RANDOM = r"(?:[a-z]\d{0,2}[A-Z]+\d|\d[a-z]+[A-Z]).*(?:\d[A-Za-z]|[A-Z]{2}[a-z])"
# An option, a call, an index, a member, a variable, an address, or a word that only ends in a number.
_NOT_A_PASSWORD = (
    r"^(?:-|[Tt]est[A-Z_]|\W*(?i:rfc|cve|iso|utf|http|win|ipv|socks|ntlm|tls|ssl|pkcs))|::|->|=.*[^=]|\\|\]\("
    r"|^[&*!]?[\w.]+(?:\([a-z_.]*\d?|[(\[][\w.]*[)\]]|\[\w*|<.*)\W*$"
    r"|^[&*]?[a-z_]\w*(?:\.[A-Za-z_]+\d?)+$|^\W*[A-Za-z]+\d{0,3}(?:_[A-Za-z]+\d{0,3})+\W*$"
    r"|@[\w-]+\.[a-z]{2,}|^[a-z]+(?:[A-Z][a-z]+)+\d?$|^[A-Za-z]+(?:16|32|64|256)\W?$"
    r"|^(?i:pbkdf2|base64|argon2|hmac|sha-?\d{3})|^[a-z_]\w*\([a-z_]+\)\W"
)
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


def is_stand_in(value: str) -> bool:
    return value.lower() in _ORDINARY_WORDS or has(_PLACEHOLDER, value)


def is_unmasked(match: re.Match[str]) -> bool:
    return not has(_MASKED, match[0])


def is_literal(value: str, *, quoted: bool, word_counts: bool) -> bool:
    """Whether what follows a secret's name is the secret, rather than prose, code or a stand-in."""
    value = value[:JUDGED_LENGTH]
    if len(value) < 4 or is_stand_in(value) or matches(TECHNICAL, value):
        return False
    is_code = matches(_CODE, value) and (not quoted or has(_NAMES_A_SECRET, value))
    if (is_code or matches(_LOCATION, value)) and not has(_LOOKS_RANDOM, value):
        return False
    if not value.isascii() and not has(r"[A-Za-z0-9]{4}", value):
        return False  # prose in another script
    if " " in value:
        return word_counts and value == value.strip() and not has(_SENTENCE, value)
    if value.isdigit():
        return word_counts or len(value) >= 16
    if not matches(WORDS, value) or matches(r"[a-z]{20,}", value):
        return word_counts or len(value) >= 6
    if matches(r"[A-Z]+(?:_[A-Z]+)+", value) or matches(_PARTICIPLE_OR_ADJECTIVE, value):
        return False
    is_variable = has(r"_|^[a-z]+[A-Z]|^[-&*!@:]|[a-z](?:Str|String|Field)$", value)
    return word_counts and (quoted or not is_variable)


def is_label(value: str) -> bool:
    """Whether a value is a measure or the name of something: 1.2sec, postgres-creds-v2, color.blue.500."""
    part = r"(?:[A-Za-z][a-z]{0,13}\d{0,2}|[A-Z]{2,12}|k8s|\d{1,4}[a-z]{0,7})"
    return matches(rf"[~<>]?\d[\d.,]{{0,8}}[a-zA-Z%/]{{1,8}}|-{{0,2}}(?>{part}[-_./:]){{1,8}}{part}", value)


def is_random(value: str) -> bool:
    """Whether a value looks drawn by a machine: long, and broken into many pieces that are no words."""
    value = value[:JUDGED_LENGTH]
    if not matches(r"[\w+/=.~:%-]{16,}", value) or not has(r"[A-Za-z0-9]{12}", value):
        return False
    if has(_MASKED, value) or has(r"(?i)^(?:sha\d+[-:]|0x)|://|example|123456789|abcdefg", value):
        return False
    pieces = compiled(r"[A-Z]?[a-z]+|[A-Z]+|\d+").findall(value)
    in_words = sum(map(len, compiled(r"[A-Z]?(?![a-f]+\d)[a-z]{4,}|[A-Z]{3,}_").findall(value)))
    return len(pieces) >= 6 and in_words < len(value) / 2 and (has(r"\d", value) or len(pieces) >= 12)


def is_password(value: str) -> bool:
    """Whether a value looks like a password by itself, so that a weak hint beside it is enough."""
    value = value[:JUDGED_LENGTH]
    if is_random(value):
        return True
    if len(value) < 6 or not matches(r"[!-~]+", value) or not has(r"[A-Za-z]", value):
        return False
    if is_stand_in(value) or (is_label(value) and value.islower()) or matches(_LOCATION, value):
        return False
    if matches(TECHNICAL, value) or has(_NOT_A_PASSWORD, value):
        return False
    if (has(r"\d", value) and has(r"[a-z]", value)) or has(
        r"[A-Za-z](?:[!#%*^+]|@(?![a-z]+$)|\d?\])[A-Za-z0-9]", value
    ):
        return True
    return (
        value.isalpha()
        and len(compiled(r"[A-Z][a-z]?(?![a-z])").findall(value)) >= 3
        and has(r"[a-z][A-Z]{2,}[a-z]|[a-z][A-Z][a-z]?[A-Z]", value)
    )
