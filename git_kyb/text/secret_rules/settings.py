"""Secrets that a name announces from further off: in config files, statements, code and sentences.

The name is a weaker hint here, so the value itself must look like a secret.
"""

import re
from collections.abc import Callable

from git_kyb.text.secret_rules.rule import (
    BARE_REST,
    BARE_VALUE,
    CLOSE_NAME,
    SEPARATOR,
    Rule,
    any_of,
    has,
    matches,
    text_before,
)
from git_kyb.text.secret_rules.values import (
    is_label,
    is_literal,
    is_password,
    is_random,
)

_PASSWORD_NAMES = "password|passwort|passwd|passphrase|passcode|pass|pwd|pw|psk|mot de passe|senha|wachtwoord"
_TRANSLATED = "contraseña|пароль|密码|パスワード|비밀번호"
_TOKEN_NAMES = (
    "secret|token|credentials|credential|creds|authorization|auth|login|salt|key|_pat|sessionid|cookie"
)

# DB_PASSWORD_PROD, passwordProd, "Password (staging)", "password for the VPN", "Key 1".
_QUALIFIER = (
    r"(?P<suffix>(?:[-_.][A-Za-z0-9]{1,16}+|[A-Z][a-z]{1,12}+|\d{1,2}+){0,3}+)"
    rf"(?:\[\d{{0,4}}\])?{CLOSE_NAME}"
    r"(?: \([\w -]{1,24}\)| (?:for|of|on)(?: [\w.@-]{1,24}+){1,3}?(?=:| is )| \d(?=:))?(?:\*\*)?"
)
_NEXT_LINE = r"(?:[|>][-+]?)?\r?\n(?:\s{0,40}+```\w{0,10}\r?\n)?[ \t]{0,40}+"
_FALLBACK = r"(?:[\w.]{1,40}+ (?:\|\||\?\?|or) |-(?<=:-))"
_LINKS = (
    # name: DB_PASSWORD above value: ..., and the like in JSON, XML and Terraform
    r"""(?P<field>[\s,{]{1,60}+["']?(?i:(?:parameter)?value|default)["']? ?[:=] ?"""
    r"|(?:</\w{1,8}>\s{0,40}+<\w{1,8})?>(?=[^\s<]{1,200}+</))",
    rf"(?P<assigned>{SEPARATOR}(?:(?P<below>{_NEXT_LINE})|{_FALLBACK})?)",
    r"""(?P<argument>(?:(?<=["']), ?|\(| [!=]==? )(?=["']))""",
    r"(?P<spaced>(?: is| was| is now| to| [-|]| [057]| (?:--body|-b))?:?[ \t]{1,20}+)",
)
_VALUE = (
    r"""(?:[bruN@]?(?P<quote>\\?["'`]))?(?:base64:)?"""
    rf"""(?P<secret>(?(quote)(?:(?!(?P=quote))\S){{1,500}}+(?=(?P=quote))|"""
    rf"""(?:[^\s"'`<]{{1,100}}+(?=</)|{BARE_VALUE})))"""
)
_REST = f"(?!</){BARE_REST}"
# With these, a name is about a secret and does not hold one.
_ABOUT = (
    r"(?i)file|path|dir|name|ids?$|ur[li]|hash|digest|len|size|type|ref|field|label|hint|prompt|policy"
    r"|env$|var"
    r"|expir|ttl|time|count|alg|format|method|mode|version|user|host|arn|fingerprint|sha|pub|cmd|command|err"
    r"|provider|class|header|prefix|regex|pattern|store|ring|encod|manager|scheme|endpoint|mech"
)
_OTHER_USES = (
    r"(?i)(?:pub|public|publishable|primary|foreign|sort|partition|cache|idempotency|row|object|host"
    r"|gpg|pgp|site"
    r"|dedup\w*|next|page|continuation|sync|fencing|cancel\w*|by|com|sur|ask|first|second|multi|render|s3"
    r"|repository|resource)[-_ .]?$"
)
_STATEMENT = r"(?i)\b(?:with|login|encrypted|(?:user|role) \S+) $"
_STAGE = r"(?i)prod|stag|live|dev|test|qa|old|new|admin|root"


def _is_announced(match: re.Match[str]) -> bool:
    if has(_ABOUT, match["suffix"]) or has(_OTHER_USES, text_before(match)):
        return False
    if match["below"]:  # the next line may as well be the next field, or the next sentence
        following = match.string[match.end() : match.end() + 8]
        return not match["secret"].endswith(":") and has(r"""^[\\"'`,]*[ \t]*(?:[\r\n]|$)""", following)
    return True


def _stands_alone(match: re.Match[str]) -> bool:
    """Whether the name is a word by itself, and not the end of a longer name or an option."""
    return not has(r"[\w-]$", text_before(match))


def _is_named_password(match: re.Match[str]) -> bool:
    value, name = match["secret"], match["name"].lower()
    if not _is_announced(match):
        return False
    if name in ("pass", "pw") and match["spaced"] and (_stands_alone(match) or match["suffix"]):
        return False  # the verb
    if name == "pass" and _stands_alone(match) and matches(r"[A-Za-z][a-z]+\d", value):
        return False  # a pass of a compiler or a test
    is_statement = match["spaced"] and match["quote"] == "'" and has(_STATEMENT, text_before(match))
    is_variable = match["name"].isupper() and match["suffix"] and match["separator"] == "="
    if is_statement or (is_variable and name.startswith("passw") and has(_STAGE, match["suffix"])):
        return is_password(value) or is_literal(value, quoted=bool(match["quote"]), word_counts=True)
    return is_password(value) and (not match["spaced"] or len(value) >= 8 or bool(match["quote"]))


def _is_named_token(match: re.Match[str]) -> bool:
    value, name, before = match["secret"], match["name"].lower(), text_before(match)
    if not _is_announced(match):
        return False
    if name in ("auth", "login") and _stands_alone(match) and matches(r"[0-9a-f]{40}", value):
        return False  # a commit that is about logging in
    if name == "key":
        # Maps, caches and tables have keys too, and they are often UUIDs or commit ids.
        is_plain = _stands_alone(match) and not has(r"(?i)(?:api|secret|access|license|unseal) $", before)
        if is_plain and (not match["assigned"] or matches(r"[0-9a-fA-F-]{36,40}", value)):
            return False
        return is_random(value)
    if name in ("auth", "login", "creds", "credentials", "credential") and matches(r"[\w.@-]+:[^:]+", value):
        return bool(match["assigned"]) and is_password(value.partition(":")[2])
    is_chosen = name == "secret" and (match["field"] or has(r"^[057] ", (match["spaced"] or "").lstrip()))
    is_variable = match["name"].isupper() and name in ("secret", "token") and not match["spaced"]
    return is_random(value) or (bool(is_chosen or is_variable) and is_password(value) and not is_label(value))


def _has_password(match: re.Match[str]) -> bool:
    return is_password(match["secret"])


def _ends_in_password(match: re.Match[str]) -> bool:
    return is_password(text_before(match).rpartition(":")[2])


def _named(kind: str, names: str, confirm: Callable[[re.Match[str]], bool]) -> Rule:
    pattern = rf"(?P<name>(?i:{any_of(names)})){_QUALIFIER}(?:{'|'.join(_LINKS)}){_VALUE}"
    return Rule(kind, names, pattern, confirm, rest=_REST)


def _after(triggers: str, context: str, confirm: Callable[[re.Match[str]], bool] = _has_password) -> Rule:
    return Rule("password", triggers, f"(?i:{context}){_VALUE}", confirm, rest=_REST)


def _is_sql_password(match: re.Match[str]) -> bool:
    value = match["secret"]
    return is_password(value) or (match["quote"] == "'" and is_literal(value, quoted=True, word_counts=True))


_CALLS = "login(|auth(|auth=(|auth = (|credential(|credentials(|getconnection(|authenticate("

SETTINGS: tuple[Rule, ...] = (
    _named("password", _PASSWORD_NAMES, _is_named_password),
    _named("token or secret", _TOKEN_NAMES, _is_named_token),
    _after(_TRANSLATED, f"(?u:{any_of(_TRANSLATED)}){CLOSE_NAME}{SEPARATOR}"),
    _after("identified ", r"identified (?:with \w{1,40} )?by (?:password )?", _is_sql_password),
    _after("set password for ", r"set password for \S{1,80}+ ?= ?", _is_sql_password),
    _after("acl setuser ", r"acl setuser [^\n>]{1,100}+>"),
    _after("snmp-server community ", "snmp-server community "),
    _after(_CALLS, r"""[a-z= ]{4,14}\((?:[^\n,()]{1,100}+, ?){1,2}(?=["'][^\n"']{1,100}+["']\))"""),
    _after("creds:|credentials:|login:", r"[a-z]+:(?:\*\*)? [\w.@-]{1,60}+ ?/ ?"),
    # The data source name of Go's MySQL driver
    Rule("password", "@tcp(", r"(?=@tcp\()", _ends_in_password, lead=r"(?<=\w:)[^\s:$%{}<>]{6,30}"),
    # The line of a .pgpass file
    Rule("password", ":5432:", r":5432:[\w*-]{1,64}+:[\w*.@-]{1,64}+:" + _VALUE, _has_password, rest=_REST),
    Rule(
        "password",
        "oracle:thin:|sqlplus ",
        r"(?:oracle:thin:|sqlplus (?:-\w )?)\w{1,30}+/(?P<secret>[^\s@]{1,100}+)",
        _has_password,
    ),
    Rule(
        "URL with a password",
        "://",
        r"://(?P<secret>[\w-]{20,200}+)@",
        lambda match: is_random(match["secret"]),
    ),
)
