"""Passwords on the command lines of the usual clients."""

import re

from git_kyb.text.secret_rules.rule import (
    BARE_REST,
    START,
    Rule,
    any_of,
    has,
)
from git_kyb.text.secret_rules.values import (
    is_literal,
    is_password,
    is_random,
)

# The rest of one command, which may go on after a backslash.
_ARGUMENTS = r"(?:[^\n|;&`\\]|&(?!&)|\\\r?\n|\\(?![\r\n])){0,300}?(?<=\s)"
_VALUE = (
    r"""(?P<quote>["'])?(?P<secret>(?(quote)[^\n"']{1,200}+|"""
    r"""[^\s"'`]{1,200}(?<![.,;)])))"""
)
_USER = r"""["']?[\w.@\\/${}-]{0,80}+"""
_WORD = r"[^\s-]\S{0,100}+ "

# The clients, and what stands just before the password.
_CLIENTS = (
    ("curl ", rf"(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_USER}:"),
    ("http |https |xh ", rf"(?:-a|--auth)[ =]{_USER}:"),
    ("mysql |mysqldump |mysqladmin |mysqlimport |mysqlsh |mariadb |mariadb-dump |7z |7za |rar |unrar ", "-p"),
    (
        "login |sshpass |mongo |mongosh |mongodump |mongorestore |mongoexport |mongoimport |cqlsh |twine "
        "|cypher-shell |rabbitmqadmin |jmeter |wsk ",
        "-p ?",
    ),
    ("sqlcmd |bcp |osql |isql |mosquitto_pub |mosquitto_sub |ipmitool |zip |unzip ", "-P ?"),
    ("redis-cli |valkey-cli ", "-a "),
    ("ldapsearch |ldapadd |ldapmodify |ldapdelete |ldapwhoami |ldappasswd ", "-w ?"),
    ("smbclient |rpcclient ", rf"(?:-U ?|--user=){_USER}%"),
    ("lftp ", rf"-u {_USER},"),
    ("openssl ", "(?:-k |pass:)"),
    ("htpasswd ", rf"-[a-zA-Z]{{0,3}}b[a-zA-Z]{{0,3}} (?:{_WORD}){{1,2}}"),
    ("rabbitmqctl ", rf"(?:add_user|change_password) {_WORD}"),
    ("mc alias set ", rf"http{_WORD}{_WORD}"),
    ("net use ", rf"/user:{_WORD}"),
    ("convertto-securestring ", """(?=["'])"""),
)


def _is_argument(match: re.Match[str]) -> bool:
    """Confirm an argument. A plain word counts only where nothing but a password can stand."""
    value = match["secret"]
    if is_password(value):
        return True
    is_certain = has(
        r"""(?:\w:|\s-p|sshpass -p )["']?$""", match.string[match.start() : match.start("secret")]
    )
    is_example = has(r"(?i)pass|pwd|secret|token|key|^[-$]|^[a-z]{1,5}$|(?-i:^[A-Z_]+$)", value)
    return is_certain and not is_example and is_literal(value, quoted=False, word_counts=True)


def _has_password(match: re.Match[str]) -> bool:
    return is_password(match["secret"])


def _client(names: str, option: str) -> Rule:
    pattern = f"{START}(?i:{any_of(names)}){_ARGUMENTS}{option}{_VALUE}"
    return Rule("password in a command", names, pattern, _is_argument, rest=BARE_REST)


COMMANDS: tuple[Rule, ...] = (
    *(_client(names, option) for names, option in _CLIENTS),
    Rule(
        "password in a command",
        "curl ",
        rf"""curl {_ARGUMENTS}(?:-u|--user) ["']?(?P<secret>[\w-]{{16,200}}+):""",
        lambda match: is_random(match["secret"]),
    ),
    Rule(
        "password in a command",
        "echo ",
        r"""echo (?:-n )?["']?(?:\w{1,32}:)?(?P<secret>[^\s"'|]{1,200}+)["']? ?\| ?"""
        r"(?:(?:sudo )?chpasswd|sudo -S|[^\n|]{0,200}?--(?:password-stdin|stdin|with-token))",
        _has_password,
    ),
)
