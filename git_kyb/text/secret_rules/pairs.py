"""Secrets that stand directly beside their name, as in `password: VALUE`, a header or a URL."""

import re
from collections.abc import Callable

from git_kyb.text.secret_rules.rule import (
    BARE_REST,
    BARE_VALUE,
    CLOSE_NAME,
    JUDGED_LENGTH,
    SEPARATOR,
    START,
    Rule,
    any_of,
    has,
    matches,
    text_before,
)
from git_kyb.text.secret_rules.values import (
    TECHNICAL,
    WORDS,
    is_label,
    is_literal,
    is_stand_in,
)

_VALUE = (
    r"""(?:[bru]?(?P<quote>\\?["'`]))?"""
    rf"(?P<secret>(?(quote)(?:(?!(?P=quote))(?:\\.|[^\r\n]))++|{BARE_VALUE}))"
)
_PASSWORD_NAMES = "password|passwd|passphrase|pwd|_pass|.pass|-pass"
_TOKEN_NAMES = "token|secret|credential"
_KEY_NAMES = "|".join(
    f"{owner}{joint}key"
    for owner in ("api", "secret", "access", "private", "auth", "account", "signing", "encryption", "master")
    for joint in ("", "_", "-", ".", " ")
)


def _is_url_password(match: re.Match[str]) -> bool:
    password = match["secret"]
    is_port_and_path = has(r"(?i)^(?:\d*|\w*port)[/?#,;]", password)
    return not (is_port_and_path or is_stand_in(password) or matches(r"[A-Z]+(?:_[A-Z]+)+", password))


def _is_header_value(match: re.Match[str]) -> bool:
    value = match["secret"][:JUDGED_LENGTH].rstrip(".")
    cut_short = match.string.startswith(("…", "*"), match.end())
    return not (
        cut_short
        or is_stand_in(match["secret"])
        or matches(TECHNICAL, value)
        or (matches(WORDS, value) and not matches(r"[a-z]{20,}", value))
    )


def _is_assigned_literal(match: re.Match[str], *, word_counts: bool) -> bool:
    value = match["secret"]
    if value.lower() in match["name"].lower():
        return False  # ACCESS_KEY=access
    if match["quote"] == "`" and has(r"^[a-z][\w./-]* .*[-/.=$|]|^[a-z]+(?: [a-z]+)+$", value):
        return word_counts and match["name"].lower().endswith("phrase")  # a command that gives the secret
    if match["quote"]:
        closes_a_prompt = value.startswith((")", ","))  # input("Password: ").strip("\n")
        return not closes_a_prompt and is_literal(value, quoted=True, word_counts=word_counts)
    if match["separator"] == ":" and "@" in value and has(r"://[\w.-]*$", text_before(match)):
        return False  # a user's name in a URL, whose own rule knows where the password ends
    if match["separator"].endswith(" ") and matches(r"[a-z]+=\w{1,8}", value):
        return False  # the next field of a log line
    following = match.string[match.end() : match.end() + 40]
    if following.startswith(("...", "…")):
        return False
    # A plain word is a value only where no sentence goes on after it, and no list of arguments.
    is_setting = match["separator"] == "=" and not following.startswith((",", ")"))
    stands_alone = has(r"^[ \t]*(?:[\r\n#`]|$)", following)
    return is_literal(value, quoted=False, word_counts=word_counts and (is_setting or stands_alone))


def _is_chosen_by_a_person(match: re.Match[str]) -> bool:
    """Confirm the value assigned to a password, which may be any word."""
    return _is_assigned_literal(match, word_counts=True)


def _is_issued_by_a_machine(match: re.Match[str]) -> bool:
    """Confirm a token or key.

    These names have everyday meanings, so a plain word counts only in a setting.
    """
    before = text_before(match)
    if has(r"(?i)(?:next|page|continuation|sync|fencing|cancel\w*|[bep]os|eo[ft]|pad|unk)[-_ ]?$", before):
        return False
    if is_label(match["secret"]):
        return False
    name = match["name"].lower()
    is_qualified = name not in ("token", "secret") or has(
        r"(?i)(?:api|auth|access|client|app|jwt)_?$", before
    )
    is_variable = match["name"].isupper() and not match["secret"].isdigit()
    is_setting = bool(match["quote"]) or match["separator"] == "="
    return _is_assigned_literal(match, word_counts=is_setting and (is_qualified or is_variable))


def _is_more_than_a_word(match: re.Match[str]) -> bool:
    """Confirm a value that follows its name after a space. It needs a digit: a plain word is just prose."""
    value = match["secret"]
    return (
        has(r"\d", value)
        and not (is_label(value) and "password" not in match[0].lower())
        and is_literal(value, quoted=False, word_counts=False)
    )


def _is_element_text(match: re.Match[str]) -> bool:
    return is_literal(match["secret"], quoted=True, word_counts=match[0][0] in "pP")


def _pair(kind: str, names: str, confirm: Callable[[re.Match[str]], bool]) -> Rule:
    name = rf"(?P<name>(?i:{any_of(names)}(?:_base|_?\d)?))"
    return Rule(kind, names, name + CLOSE_NAME + SEPARATOR + _VALUE, confirm, rest=BARE_REST)


PAIRS: tuple[Rule, ...] = (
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
    Rule("bearer token", "bearer ", START + r"Bearer (?P<secret>[\w.~+/=-]{20,})", _is_header_value),
    _pair("password", _PASSWORD_NAMES, _is_chosen_by_a_person),
    _pair("secret key", _KEY_NAMES, _is_issued_by_a_machine),
    _pair("token or secret", _TOKEN_NAMES, _is_issued_by_a_machine),
    Rule(
        "password",
        "-password |-token |-secret |-api-key ",
        rf"""(?<=-)-[a-z-]{{5,8}} ["']?(?P<secret>{BARE_VALUE})""",
        _is_more_than_a_word,
        rest=BARE_REST,
    ),
    Rule(
        "password",
        "password is ",
        rf"""(?i:password is )["'`]?(?P<secret>(?=\S{{0,40}}[A-Za-z]){BARE_VALUE})""",
        _is_more_than_a_word,
        rest=BARE_REST,
    ),
    Rule(
        "password",
        "password>|password</name>|secret>|secret</name>|token>|apikey>",
        r"[A-Za-z]{5,8}(?:>|</name>\s{0,40}<value>)(?P<secret>[^\s<>]{1,500}+)</",
        _is_element_text,
    ),
)
