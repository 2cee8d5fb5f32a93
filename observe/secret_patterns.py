"""What secrets and their names look like: the tables behind `observe.redact`.

A row's pattern is compiled only when one of its lowercase keywords is in the text, so a keyword should be
rare in ordinary commands. To keep time linear, an unbounded repeat is possessive, and either nothing after
it can fail or it cannot run over the start of another match.
"""

from __future__ import annotations

from observe.lean import name_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from re import Pattern
    from typing import TypeVar

    Answer = TypeVar("Answer")

# A letter may come before a token when it ends an escape: `\n`, `%3D` or a colour code.
TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[0-9]m))"
# Every vendor token has this many letters, digits, `_` or `-` in a row, except Azure's, which has the mark.
TOKEN_RUN, BROKEN_TOKEN = 16, "Q~"

# Kind: keywords, and the pattern of the whole token.
VENDOR_TOKENS: dict[str, tuple[tuple[str, ...], str]] = {
    "1Password secret key": (("a3-",), r"A3-[A-Z0-9]{6}-[A-Z0-9-]{11,12}(?:-[A-Z0-9]{5}){3}\b"),
    "1Password service account": (("ops_eyj",), r"ops_eyJ[\w+/=-]{30,}+"),
    "Adobe": (("p8e-",), r"p8e-[\w-]{32,}+"),
    "age": (("age-secret-key-1",), r"AGE-SECRET-KEY-1[A-Z0-9]{40,}+"),
    "Alibaba Cloud": (("ltai",), r"LTAI[A-Za-z0-9]{12,20}\b"),
    "Anthropic": (("sk-ant-",), r"sk-ant-[\w-]{16,}+"),
    "Artifactory": (("akcp", "cmvmdgtu"), r"(?:AKCp|cmVmdGtu)[A-Za-z0-9]{50,}+"),
    "Atlassian": (("atatt", "atctt", "atbb"), r"(?:ATATT|ATCTT|ATBB)[\w=-]{28,}+"),
    "AWS access key": (("akia", "asia", "abia", "acca"), r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b"),
    "AWS Bedrock": (("absk", "bedrock-api-key-"), r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/=]{60,}+"),
    "AWS session": (("jb3jpz2lu", "zxivyxdz"), r"(?:IQoJb3JpZ2lu|F[wQ]oGZXIvYXdz)[\w+/=%]{40,}+"),
    "Azure client secret": (("q~",), r"[\w~.-]{3}\dQ~[\w~.-]{30,}+"),
    "Base64 of a PEM block": (("ls0tls1crudjti",), r"LS0tLS1CRUdJTi[A-Za-z0-9+/=]{30,}+"),
    "Brevo": (("keysib-",), r"xkeysib-[\w-]{40,}+"),
    "Buildkite": (("bkua_",), r"bkua_[A-Za-z0-9]{40,}+"),
    "CircleCI": (("ccipat_", "cciprj_"), r"CCI(?:PAT|PRJ)_\w{40,}+"),
    "Cloudflare origin": (("v1.0-",), r"v1\.0-[0-9a-f]{24}-[0-9a-f]{100,}+"),
    "Clojars": (("clojars_",), r"CLOJARS_[a-z0-9]{60,}+"),
    "crates.io": (("cio",), r"cio[A-Za-z0-9]{32}\b"),
    "Databricks": (("dapi",), r"dapi[0-9a-f]{32,}+(?:-\d)?"),
    "DigitalOcean": (("_v1_",), r"do[opr]_v1_[0-9a-f]{40,}+"),
    "Docker Hub": (("dckr_",), r"dckr_[po]at_[\w-]{20,}+"),
    "Doppler": (
        ("dp.st.", "dp.pt.", "dp.ct.", "dp.sa", "dp.scim.", "dp.audit."),
        r"dp\.[a-z]{2,5}\.(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,}+",
    ),
    "Dropbox": (("sl.",), r"sl\.(?:u\.)?[\w-]{100,}+"),
    "Duffel and Shippo": (("duffel_", "shippo_"), r"(?:duffel|shippo)_(?:test|live)_[\w=-]{40,}+"),
    "Dynatrace": (("dt0c01.",), r"dt0c01\.\w{24}\.\w{40,}+"),
    "EasyPost": (("ezak", "eztk"), r"EZ[AT]K[A-Za-z0-9]{54}\b"),
    "Facebook": (("eaaa", "eaab", "eaac", "eaag", "eaam"), r"EAA[ABCGM][A-Za-z0-9]{80,}+"),
    "Figma": (("figd_",), r"figd_[\w-]{30,}+"),
    "Firebase messaging": ((":apa91b",), r"[\w-]{11,22}:APA91b[\w-]{100,}+"),
    "Flutterwave": (("flwseck",), r"FLWSECK(?:_TEST)?-[\w-]{12,}+"),
    "Fly.io": (("fo1_", "fm1r_", "fm1a_", "fm2_"), r"(?:fo1|fm1[ar]|fm2)_[\w+/=-]{40,}+"),
    "Frame.io": (("fio-u-",), r"fio-u-[\w=-]{60,}+"),
    "GitHub": (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_(?=[A-Za-z0-9]{16})\w++"),
    "GitHub fine-grained": (("github_pat_",), r"github_pat_\w{22,}+"),
    "GitLab": (
        ("glpat-", "gldt-", "glrt-", "glcbt-", "glptt-", "glft-", "glimt-", "gloas-", "glsoat-", "glagent-", "glffct-"),
        r"gl(?:pat|dt|rt|cbt|ptt|ft|imt|oas|soat|agent|ffct)-[\w-]{20,}+(?:\.\w++)*+",
    ),
    "GitLab runner registration": (("gr1348941",), r"GR1348941[\w-]{20,}+"),
    "Google API key": (("aiza",), r"AIza[\w-]{30,}+"),
    "Google OAuth access": (("ya29.",), r"ya29\.[\w.-]{20,}+"),
    "Google OAuth client": (("gocspx-",), r"GOCSPX-[\w-]{20,}+"),
    "Google OAuth refresh": (("1//0",), r"1//0[\w-]{40,}+"),
    "Grafana": (("glc_", "glsa_"), r"gl(?:c|sa)_[\w+/=]{32,}+"),
    "Groq": (("gsk_",), r"gsk_[A-Za-z0-9]{40,}+"),
    "Harness": (("pat.", "sat."), r"[ps]at\.[\w-]{22}\.\w{24}\.\w{20,}+"),
    "Heroku": (("hrku-",), r"HRKU-[\w-]{30,}+"),
    "HubSpot": (("pat-na", "pat-eu"), r"pat-(?:na|eu)\d-[0-9a-f-]{36}"),
    "Hugging Face": (("hf_", "api_org_"), r"(?:hf|api_org)_[A-Za-z0-9]{30,}+"),
    "JWT, or other base64 of JSON": (("eyj",), r"eyJ(?=[\w.-]{24})[\w+/-]++(?:\.\.?[\w-]++)*+=*+"),
    "LangSmith": (("lsv2_",), r"lsv2_(?:pt|sk)_\w{32,}+"),
    "Linear": (("lin_api_", "lin_oauth_"), r"lin_(?:api|oauth)_[A-Za-z0-9]{32,}+"),
    "Mailchimp": (("-us1", "-us2", "-us3", "-us4", "-us5", "-us6", "-us7", "-us8", "-us9"), r"[0-9a-f]{32}-us\d\d?\b"),
    "Mailgun": (("key-",), r"(?<![_-])key-[0-9a-f]{32}\b"),
    "Mapbox": (("sk.eyj",), r"sk\.eyJ[\w.-]{30,}+"),
    "Neon": (("npg_", "napi_"), r"npg_[A-Za-z0-9]{12,}+|napi_[a-z0-9]{50,}+"),
    "Netlify": (("nfp_",), r"nfp_[A-Za-z0-9]{30,}+"),
    "New Relic": (("nrak-", "nrii-", "nriq-"), r"NR(?:AK|II|IQ)-[\w-]{25,}+"),
    "Notion": (("ntn_", "secret_"), r"(?:ntn|secret)_[A-Za-z0-9]{40,}+"),
    "npm": (("npm_",), r"npm_[A-Za-z0-9]{30,}+"),
    "NuGet": (("oy2",), r"oy2[a-z0-9]{43}\b"),
    "NVIDIA": (("nvapi-",), r"nvapi-[\w-]{40,}+"),
    "OpenAI, and those who copy it": (
        ("sk-",),
        r"sk-(?:(?:proj|svcacct|admin|lf)-[\w-]{20,}+|(?:[a-z0-9]{1,8}-){0,2}[A-Za-z0-9]{20}[\w-]*+)",
    ),
    "OpenShift": (("sha256~",), r"sha256~[\w-]{40,}+"),
    "OpenSSH key body": (("b3blbnnzac1rzxk",), r"b3BlbnNzaC1rZXk[\w+/=]*+(?:\s[\w+/=]{40,}+)*+"),
    "Perplexity": (("pplx-",), r"pplx-[A-Za-z0-9]{40,}+"),
    "Pinecone": (("pcsk_",), r"pcsk_\w{40,}+"),
    "PlanetScale": (("pscale_",), r"pscale_(?:tkn|pw|oauth)_[\w=.-]{30,}+"),
    "PostHog": (("phx_",), r"phx_[A-Za-z0-9]{40,}+"),
    "Postman": (("pmak-",), r"PMAK-[\w-]{50,}+"),
    "Prefect": (("pnu_", "pnb_"), r"pn[ub]_[A-Za-z0-9]{36,}+"),
    "Pulumi": (("pul-",), r"pul-[0-9a-f]{40,}+"),
    "PyPI": (("pypi-age",), r"pypi-AgE[\w-]{30,}+"),
    "ReadMe": (("rdme_",), r"rdme_[a-z0-9]{60,}+"),
    "Render": (("rnd_",), r"rnd_[A-Za-z0-9]{24,}+"),
    "Replicate": (("r8_",), r"r8_[A-Za-z0-9]{30,}+"),
    "Resend": (("re_",), r"re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b"),
    "RubyGems": (("rubygems_",), r"rubygems_[0-9a-f]{40,}+"),
    "Scalingo": (("tk-us-",), r"tk-us-[\w-]{48,}+"),
    "SendGrid": (("sg.",), r"SG\.[\w-]{16,32}\.[\w-]{30,}+"),
    "Sentry": (("sntry",), r"sntry[a-z]_[\w+/=]{40,}+"),
    "SettleMint": (("sm_aat_", "sm_pat_", "sm_sat_"), r"sm_[aps]at_[A-Za-z0-9]{16,}+"),
    "Shopify": (("shpat_", "shpca_", "shppa_", "shpss_"), r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}+"),
    "Slack": (("xox", "xapp-"), r"(?:xoxe\.)?(?:xox[a-z]|xapp)-[\w%-]{16,}+"),
    "Sonar": (("squ_", "sqp_", "sqa_"), r"sq[upa]_[0-9a-f]{40,}+"),
    "Sourcegraph": (("sgp_",), r"sgp_\w{40,}+"),
    "Square": (("sq0", "eaaa"), r"sq0(?:atp|csp)-[\w-]{22,}+|EAAA[\w-]{56,}+"),
    "Stripe and Clerk": (("k_live_", "k_test_", "k_prod_"), r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,}+"),
    "Stripe webhook": (("whsec_",), r"whsec_[A-Za-z0-9+/=]{20,}+"),
    "Supabase": (("sbp_", "sb_secret_"), r"(?:sbp|sb_secret)_[\w-]{28,}+"),
    "Tailscale": (("tskey-",), r"tskey-[\w-]{20,}+"),
    "Tavily": (("tvly-",), r"tvly-[\w-]{24,}+"),
    "Telegram": ((":aa",), r"(?:bot)?\d{8,10}:AA[\w-]{30,}+"),
    "Terraform Cloud": ((".atlasv1.",), r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}+"),
    "Vault": (("hvs.", "hvb.", "hvr."), r"hv[sbr]\.[\w-]{24,}+"),
    "Vercel": (("vcp_", "vck_", "vercel_blob_rw_"), r"vc[pk]_[A-Za-z0-9]{24,}+|vercel_blob_rw_\w{30,}+"),
    "xAI": (("xai-",), r"xai-[A-Za-z0-9]{40,}+"),
}

_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BASE64 = r"[A-Za-z0-9+/=]"
_BREAK = r"(?:[ \t]*+(?:\r?\n|\\{1,4}[rn])[ \t]*+)++"
_LINE_END = r"""(?=[ \t]*+(?:[\r\n"'\\]|-----|-*+\Z))"""
_KEY_LINES = rf"(?:{_BREAK}{_BASE64}++{_LINE_END}|[ ]{_BASE64}{{40,}}+)*+"
_BETWEEN_KEY_LINES = r"(?:\\[rn]|[^A-Za-z]){1,24}?"
_KEY_MARKERS = ("private key--", "private key block--", "private key --", "putty-user-key")
_QUOTED = r"""(?:'[^'\n]*+'|"[^"\n]*+")"""
_WORD = rf"""(?:{_QUOTED}|[^\s'";|&<>()]++)"""
_SECRET_READERS = (
    r"--password-stdin|--with-token|--passphrase-fd|\bsudo -S|\bchpasswd|\bsecrets? (?:set|put|create)|\benv add"
)

# Kind: keywords, and a pattern whose last group is the secret, in its quotes if it has any.
FRAMED_SECRETS: dict[str, tuple[tuple[str, ...], str]] = {
    "private key after its BEGIN line": (
        _KEY_MARKERS,
        rf"BEGIN{_KEY_LABEL}(?:{_BREAK}(?:[A-Z][\w-]{{2,20}}: [^\r\n\\]{{0,80}}{_BREAK})*+| ?)"
        rf"((?:{_BASE64}{{16,}}+|{_BASE64}++{_LINE_END}){_KEY_LINES})",
    ),
    # Lines of a key may be numbered, quoted one by one, or have lost their BEGIN line.
    "private key's full lines": (_KEY_MARKERS, rf"(?:\\[rn])?+(?![0-9a-f]{{40,64}}\b)({_BASE64}{{40,}}+{_KEY_LINES})"),
    "private key's first line, cut": (_KEY_MARKERS, rf"\A({_BASE64}++){_BETWEEN_KEY_LINES}{_BASE64}{{40}}"),
    "private key's last line, with no END line": (
        _KEY_MARKERS,
        rf"(?<={_BASE64}{{40}})(?!{_BASE64}){_BETWEEN_KEY_LINES}(?<!{_BASE64}{{2}})({_BASE64}{{8,64}}+){_LINE_END}",
    ),
    "private key's last line": (
        _KEY_MARKERS,
        rf"(?:\\[rn]|(?<![\\A-Za-z0-9+/=]))({_BASE64}{{4,}}+)(?:\\[rn]|[^A-Za-z]){{0,24}}?-{{4,5}} ?END{_KEY_LABEL}",
    ),
    "Slack webhook": (("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w+/]{20,}+)"),
    "Discord webhook": (("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d++/([\w-]{20,}+)"),
    "Teams webhook": (("webhook.office.com",), r"webhook\.office\.com/webhook\w{0,4}/([\w@/-]{20,}+)"),
    "Zapier webhook": (("hooks.zapier.com",), r"hooks\.zapier\.com/hooks/catch/(\d++/\w++)"),
    "bearer token": (("bearer ",), r"(?i:\bbearer) ++(?=[\w.~+/-]{0,40}\d|[A-Za-z]{24})([\w.~+/|=-]{12,}+)"),
    "cookie header": (
        ("cookie:",),
        r"""(?i:\bcookie): *+([\w.%-]++=(?:[^\s'"\\;]|\\"|; ?(?=[\w.%-]{1,80}=))*+)""",
    ),
    "digest header": (("digest ",), r"""Digest [^\n]{0,400}?\bresponse=\\?"?(\w++)"""),
    "SQL password": (
        ("password '", "password('", "password e'"),
        r"(?:\bPASSWORD|(?i:\b(?:with|encrypted|login|set|(?:user|role) [^\s]{1,64}) password)|= ?(?i:password))"
        r"(?: E?|\()('(?:[^'\n]|'')++')",
    ),
    "SQL identified by": (
        ("identified by", "identified with"),
        rf"(?:(?i:\bidentified (?:with \w++ )?by (?:password )?)(?=\\?['\"])|IDENTIFIED BY )"
        rf"""('\\''[^'\n]++'\\''|\\"[^"\n]++"|{_WORD})""",
    ),
    ".netrc": (
        ("machine ", "default login"),
        r"(?:\bmachine\s++\S++|\bdefault)(?:\s|\\n)++(?:login\s++[^\s\\]++(?:\s|\\n)++)?"
        rf"""password[ \t]++({_QUOTED}|[^\s'"\\]++)""",
    ),
    ".pgpass": ((":5432:",), r""":5432:[\w*-]++:[\w*.-]++:([^\s'"]++)"""),
    "XML element": (
        ("password>", "secret>", "token>", "apikey>", "passphrase>"),
        r"(?i:<\w{0,30}(?:password|secret|token|apikey|passphrase)>)([^<\n]++)</",
    ),
    "XML attribute": (
        ('password" value=', 'key" value=', 'token" value=', 'secret" value='),
        r"""(?i:(?:password|apikey|token|secret)" value=)("[^"\n]++")""",
    ),
    "session cookie": (
        ("_session=", "sessid=", "connect.sid="),
        r"(?i:_session|sessid|connect\.sid)=([\w%.+/-]{24,}+)",
    ),
    "Kubernetes secret": (
        ("kind: secret",),
        r"(?m)^([ \t]*+)(?:data|stringData):[ \t]*+\r?\n\1[ \t]++(\S[^\r\n]*+(?:\r?\n\1[ \t][^\r\n]*+)*+)",
    ),
    "piped to a login": (
        ("--password-stdin", "--with-token", "--passphrase-fd", "sudo -s", "chpasswd", " secret", " env add"),
        rf"""\b(?:echo|printf) ++(?:-[ne]++ ++|['"]?%s(?:\\n)?['"]? ++)?({_WORD})"""
        rf"\s*+(?:\\\n\s*+)?\|(?:[^\n;|&]|(?<=[\\|])\n){{0,200}}?(?:{_SECRET_READERS})",
    ),
}
# `://` alone is too common for a keyword, so `observe.redact` first looks for an `@` near it.
URL_PASSWORD = (
    r"""://[^\s:/'"`]{0,200}+:(?!\d{1,5}[/?#]|//)((?:[^\s/'"`@]|/(?!/)){1,300}+(?:@[^\s/'"`@,]{0,100}+(?=@))*+)@"""
)
URL_TOKEN_AS_USER = r"://((?=[A-Za-z_-]{0,40}\d)[\w-]{20,}+)(?::|:x-oauth-basic)?@"

_USER_AND_COLON = r"""(?=['"]?[^\s:'"]{0,100}:)"""

# Kind: two sets of keywords (one of each must be there), the program's pattern, and what leads up to the secret
# in its arguments. Where the lead has a group named `user`, only what follows the word's first colon is secret.
SECRET_ARGUMENTS: dict[str, tuple[tuple[str, ...], tuple[str, ...], str, str]] = {
    "curl user": (
        ("curl",),
        ("u ", " -u", "-user"),
        r"curl",
        rf"\s(?:-[sSfLkvi]{{0,6}}[uU] *+|--(?:proxy-)?user[ =]){_USER_AND_COLON}(?P<user>)",
    ),
    "curl cookie": (("curl",), (" -b ",), r"curl", r"""\s-b (?=['"]?[\w.-]{1,80}=)"""),
    "httpie": ((" -a ",), ("http ", "https ", "xh "), r"(?:https?|xh) ", rf"(?<!\S)-a {_USER_AND_COLON}(?P<user>)"),
    "mysql": (("mysql", "mariadb"), (" -p",), r"(?:mysql|mariadb)[a-z-]{0,10}(?= )", r"\s-p(?=\S)"),
    "mongo": (("mongo",), (" -p",), r"mongo(?:sh|dump|restore|export|import)?(?= )", r"\s-p ++(?!\d++:\d)"),
    "sqlcmd": (("sqlcmd", "bcp "), (" -p",), r"(?:sqlcmd|bcp)\b", r"\s-P *+"),
    "redis-cli": (("redis-cli", "valkey-cli"), (" -a", "auth "), r"(?:redis|valkey)-cli", r"\s(?:-a|AUTH|auth) ++"),
    "sshpass": (("sshpass",), (" -p",), r"sshpass", r"^(?: -v)? ++-p *+"),
    "registry or cloud login": (
        (" login ",),
        (" -p",),
        r"(?:docker|podman|buildah|skopeo|nerdctl|oras|crane auth|registry|az|acr|oc|cf) login",
        r"\s-p[ =]*+",
    ),
    "login with a token": (("vault login", "cargo login"), (" ",), r"(?:vault|cargo) login", r"^ ++(?![\w-]++=)"),
    "twine": (("twine ",), (" -p",), r"twine upload", r"\s-p *+"),
    "ldap": (("ldap",), (" -w",), r"ldap(?:search|add|modify|delete|whoami|passwd)", r"\s-w *+"),
    "zip": (("zip ",), (" -p ",), r"(?:un)?zip(?= )", r"\s-P ++"),
    "7z": (("7z ", "7za ", "rar "), (" -p",), r"(?:7za?|(?:un)?rar)(?= )", r"\s-p(?=\S)"),
    "openssl": (("openssl",), ("pass:", " -k "), r"openssl", r"""\s-[kK] ++|(?<=[\s'"])pass:"""),
    "ssh-keygen": (("ssh-keygen",), (" -n ", " -p "), r"ssh-keygen", r"\s-[NP] ++"),
    "htpasswd": (("htpasswd",), ("b",), r"htpasswd", rf"^ -\w{{0,4}}b[^\n]{{0,300}} (?={_WORD} *+(?:>|$))"),
    "macOS keychain": (("-password ", "-keychain "), ("security ",), r"security (?:add|unlock|create)-", r"\s-[wp] ++"),
    "gh secret": (("secret set",), (" -b", " --body"), r"secret set", r"\s(?:-b *+|--body[ =]++)"),
    "cloud secret": (
        ("secretsmanager", "keyvault", "put-parameter"),
        ("--secret-string", "--value"),
        r"(?:secretsmanager|keyvault secret|ssm put-parameter)",
        r"\s--(?:secret-string|value)[ =]++",
    ),
    "kubectl secret": (("--from-literal",), ("secret",), r"create secret", r"""--from-literal[ =]['"]?[\w.-]++="""),
    "ngrok": (("authtoken ",), ("ngrok",), r"ngrok", r"authtoken ++"),
    "here-string to a login": (("<<<",), ("login", "secret", "sudo -s"), rf"(?:{_SECRET_READERS})", r"<<< *+"),
}

# A name holds a secret when its last word ends in one of these.
SECRET_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "credentials"),
    *("authorization", "cookie", "cookies", "apikey", "authkey", "secretkey", "accesskey", "privatekey", "privkey"),
    *("accountkey", "masterkey", "sshpass", "storepass", "keypass", "requirepass", "mnemonic"),
)
# These are secret as a whole last word, but end too many others: `bypass`, `oauth`, `compat`.
SECRET_WORDS = frozenset({"pass", "pwd", "pw", "auth", "jwt", "pat", "creds", "secrets", "passwords", "bearer"})
# Secret only when plainly assigned: these are also a directory, a test's result and a pattern.
AMBIGUOUS_NAMES = frozenset({"PWD", "pwd", "PASS", "Pass", "pat"})
# `key` is secret only after one of these.
SECRET_KEY_KINDS = frozenset(
    {
        *("api", "access", "secret", "private", "priv", "auth", "account", "master", "signing", "encryption"),
        *("license", "service", "role", "admin", "app", "client", "subscription", "shared", "deploy", "hmac"),
        *("aes", "crypto", "jwt", "ssh", "consumer", "functions", "application", "webhook", "write"),
    }
)
# Words that may follow the secret one, as in SECRET_KEY_BASE or tokenValue.
NEUTRAL_SUFFIXES = frozenset(
    {"base", "value", "hex", "base64", "b64", "data", "hash", "confirmation", "prod", "dev", "staging", "test"}
)
# A word that, just before the secret one, makes it something else: a switch, a cursor, a unit of text.
HARMLESS_QUALIFIERS = frozenset(
    {
        *("no", "is", "has", "with", "use", "ask", "show", "skip", "require", "requires", "include", "allow"),
        *("page", "next", "continuation", "pagination", "cancellation", "cancel", "progress", "max", "per"),
        *("eos", "bos", "pad", "unk", "sep", "cls", "mask", "stop", "unexpected", "first", "second", "persist"),
    }
)
# Names that hold a secret only when the value looks generated.
DOUBTFUL_WORDS = frozenset({"key", "keys", "sig", "signature", "tokens", "salt", "sessionid"})
# A name worth a closer look has one of these in it.
NAME_KEYWORDS = (
    *(b"pass", b"pw", b"secret", b"token", b"key", b"auth", b"cred", b"cookie", b"jwt", b"_pat ", b"sig "),
    *(b"signature", b"mnemonic", b"salt ", b"sessionid", b"bearer"),
)

# Words that stand where a value could, in code, messages and prose.
HARMLESS_VALUES = frozenset(
    {
        *("true", "false", "yes", "no", "on", "off", "0", "1", "none", "null", "nil", "undefined", "empty"),
        *("string", "str", "bytes", "int", "number", "bool", "boolean", "any", "object", "unknown", "text"),
        *("buffer", "uint8array", "secretstr", "varchar", "token", "value"),
        *("required", "optional", "missing", "invalid", "expired", "set", "unset", "present", "found", "ok"),
        *("include", "omit", "same-origin", "inherit", "read", "write", "bearer", "basic", "enabled", "disabled"),
        *("flag", "option", "argument", "and", "or", "to", "is", "for", "in", "the", "with", "when", "not"),
    }
)
WORDS = r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z])|[_./:-])++)"

_MAX_NAME = 100
_REMEMBERED_TEXTS, _REMEMBERED_CHARACTERS = 20_000, 1000
_compiled: dict[str, Pattern[str]] = {}


def regex(pattern: str) -> Pattern[str]:
    if pattern not in _compiled:
        import re

        _compiled[pattern] = re.compile(pattern, re.ASCII)
    return _compiled[pattern]


def remembering(ask: Callable[[str], Answer]) -> Callable[[str], Answer]:
    """An import or a server meets the same names, paths and commands again and again."""
    answers: dict[str, Answer] = {}

    def remembered(text: str) -> Answer:
        if (answer := answers.get(text)) is None:
            answer = ask(text)
            if len(answers) >= _REMEMBERED_TEXTS:
                answers.clear()
            if len(text) <= _REMEMBERED_CHARACTERS:
                answers[text] = answer
        return answer

    return remembered


@remembering
def is_secret_name(name: str) -> bool:
    """Whether a key, variable or parameter of this name holds a secret."""
    words = _words(name)
    if not words:
        return False
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if before in HARMLESS_QUALIFIERS or name in AMBIGUOUS_NAMES:
        return False
    if last == "key":
        return before in SECRET_KEY_KINDS
    return last in SECRET_WORDS or last.endswith(SECRET_ENDINGS)


@remembering
def is_doubtful_name(name: str) -> bool:
    words = _words(name)
    if not {"pub", "public", "publishable"}.isdisjoint(words[-2:]):
        return False
    return name in ("pwd", "PWD") or not DOUBTFUL_WORDS.isdisjoint(words[-1:])


def _words(name: str) -> list[str]:
    """The lowercase words of a snake, kebab or camel name, up to the one that says what it holds."""
    words = [word.lower() for word in name_words(name[-_MAX_NAME:])]
    while words and (words[-1] in NEUTRAL_SUFFIXES or words[-1].isdigit()):
        words.pop()
    return [*words[:-1], words[-1].rstrip("0123456789")] if words else []
