"""Secrets that are known by a prefix or a shape of their own."""

import re

from git_kyb.text.secret_rules.rule import (
    JUDGED_LENGTH,
    START,
    Rule,
    any_of,
    has,
)
from git_kyb.text.secret_rules.values import (
    is_unmasked,
)

_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-fA-F]"
_BASE64 = "[A-Za-z0-9+/=]"
_BASE64URL = r"[\w-]"

_KEY_GAP = r"""(?:[\s"'>+,#]|\\[nr])"""


def _is_unmasked_and_not_words(match: re.Match[str]) -> bool:
    """Confirm a token whose prefix is so short that an ordinary name may begin with it."""
    return is_unmasked(match) and has(r"[A-Za-z0-9]{16}|(?:[a-z][A-Z0-9]\w*?){3}", match[0][:JUDGED_LENGTH])


def _token(kind: str, prefixes: str, body: str, *, ambiguous: bool = False) -> Rule:
    confirm = _is_unmasked_and_not_words if ambiguous else is_unmasked
    return Rule(kind, prefixes.lower(), START + any_of(prefixes) + body, confirm)


def _webhook(kind: str, addresses: str, path: str) -> Rule:
    return Rule(kind, addresses, f"{any_of(addresses)}(?P<secret>{path})", is_unmasked)


TOKENS: tuple[Rule, ...] = (
    # Private keys. The first line alone is how people talk about one, so some of the body must follow.
    Rule(
        "private key",
        "--begin |-- begin ",
        r"-- ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{2,5}"
        rf"(?:{_KEY_GAP}{{1,40}}+[A-Z][\w-]{{2,20}}: [^\r\n\\]{{0,100}}+){{0,5}}{_KEY_GAP}{{0,80}}+"
        rf"(?:{_BASE64}{{16,}}+|{_BASE64}{{3,15}}+(?=\s{{1,40}}--))",
        is_unmasked,
        lead=r"-{1,3}",
        rest=rf"(?:(?:{_KEY_GAP}|{_BASE64}|\.)*+-{{2,5}} ?END [A-Z0-9 ]{{1,50}}-{{2,5}}"
        rf"|(?:{_KEY_GAP}++{_BASE64}{{16,}}+)*+(?:\s++{_BASE64}++(?![^\r\n]))?)",
    ),
    Rule(
        "private key",
        "private-lines:",
        rf"Private-Lines: \d{{1,4}}{_KEY_GAP}{{1,40}}+{_BASE64}{{16,}}+",
        is_unmasked,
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
        is_unmasked,
    ),
    _token("Google API key", "AIza", _BASE64URL + "{30,}"),
    _token("Google OAuth secret", "GOCSPX-|ya29.", r"[\w.-]{24,}(?<!\.)"),
    Rule(
        "Azure access key",
        "accountkey=|sharedaccesskey=",
        rf"(?i:[a-z]+)=(?P<secret>{_BASE64}{{40,}})",
        is_unmasked,
    ),
    Rule("Azure SAS signature", "sig=", r"(?<=[?&;])sig=(?P<secret>[A-Za-z0-9%+/=]{40,})", is_unmasked),
    Rule("Azure client secret", "8q~|7q~", r"[78]Q~[\w~.-]{30,}(?<!\.)", is_unmasked, lead=r"[\w~.-]{3}"),
    _token("DigitalOcean token", "dop_v1_|doo_v1_|dor_v1_", _ALNUM + "{40,}"),
    _token("Vault token", "hvs.|hvb.|hvr.", _BASE64URL + "{24,}", ambiguous=True),
    Rule("Terraform token", ".atlasv1.", r"\.atlasv1\.[\w=-]{40,}", is_unmasked, lead=_ALNUM + "{14}"),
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
        is_unmasked,
        lead=r"(?<![\w-])[MNO][\w-]{23,27}",
    ),
    Rule("Telegram bot token", ":aa", r":AA[\w-]{30,}", is_unmasked, lead=r"\d{6,12}"),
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
    Rule(
        "JSON web token",
        "eyj",
        START
        + r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{3,}+(?:\.[\w-]*+\.(?=[\w-])|\.)[\w-]{3,}+(?:\.[\w-]{8,}+){0,2}",
        is_unmasked,
    ),
)

MORE_TOKENS: tuple[Rule, ...] = (
    _token("1Password token", "ops_eyJ", _BASE64 + "{60,}"),
    _token("Bedrock key", "ABSK", _BASE64 + "{100,}"),
    _token("Brevo key", "xkeysib-|xsmtpsib-", r"[\w-]{60,}"),
    _token("Doppler token", "dp.st.", r"[\w.-]{40,}(?<!\.)", ambiguous=True),
    _token("Dynatrace token", "dt0c01.", r"[A-Z0-9]{24}\.[A-Z0-9]{64}"),
    _token("Fly.io token", "fo1_|fm2_", r"[\w+/=-]{40,}", ambiguous=True),
    _token("Heroku key", "HRKU-", _BASE64URL + "{36,}"),
    _token("New Relic key", "NRAK-|NRII-", _ALNUM + "{27,}"),
    _token("OpenShift token", "sha256~", _BASE64URL + "{40,}"),
    _token("PlanetScale token", "pscale_pw_|pscale_tkn_|pscale_oauth_", _BASE64URL + "{32,}"),
    _token("Pulumi token", "pul-", _HEX + "{40}"),
    _token("SonarQube token", "squ_|sqp_|sqa_", _HEX + "{40}"),
    _token("Sourcegraph token", "sgp_", r"\w{40,}", ambiguous=True),
    _token("Square token", "sq0atp-|sq0csp-", _BASE64URL + "{22,}"),
)
