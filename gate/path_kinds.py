"""What a path's name says of it, as tables: credentials, settings, and what can be made again."""

from __future__ import annotations

import os

from gate.patterns import fits
from observe.paths import last_part
from observe.programs import word_set

# Folders and files that hold credentials, wherever they stand.
_KEY_STORES = tuple(
    f"/{name}/"
    for name in (
        ".ssh|.aws|.gnupg|.azure|.kube|.password-store|.oci|.config/gcloud|.config/op|.config/sops|.config/doctl"
        "|.config/gh/hosts.yml|.config/hub|.config/rclone|.config/1password|.docker/config.json|.claude/history.jsonl"
        "|.codex/auth.json|.gemini/oauth_creds.json|.local/share/keyrings|library/keychains|.m2/settings.xml"
        "|.gradle/gradle.properties|etc/shadow|etc/gshadow|etc/master.passwd|etc/ssl/private|run/secrets"
        "|.dbt/profiles.yml|.snowsql/config|.snowflake/connections.toml|.config/stripe|.config/ngrok|.fly/config.yml"
        "|windows/system32/config|microsoft/credentials|.ethereum/keystore"
    ).split("|")
)
_PUBLIC_IN_A_STORE = (
    "/.ssh/config",
    "/.ssh/known_hosts",
    "/.ssh/known_hosts.old",
    "/.ssh/authorized_keys",
    "/.ssh/allowed_signers",
)
_SECRET_NAMES = word_set(
    ".boto .git-credentials .htpasswd .my.cnf .netrc _netrc .pgpass .pypirc .s3cfg .terraformrc .vault-token"
    " .databrickscfg .pg_service.conf key.properties keystore.properties key4.db kubeconfig logins.json wallet.dat"
) | {"login data"}
_SECRET_IN_HOME = ("~/.npmrc", "~/.yarnrc.yml")
_BROWSER_FOLDERS = ("chrom", "firefox", "brave", "edge", "safari")
_SECRET_EXTENSIONS = word_set("gpg jks kdbx key keychain keychain-db keystore p12 p8 pem pfx ppk")
_STATE_EXTENSIONS = word_set("backup bak json old tfstate") | {""}
_SECRET_WORDS = word_set("credential credentials creds secret secrets")
_KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_")
_KEYS_IN_JSON = ("service-account", "service_account", "serviceaccount", "firebase-adminsdk", "client_secret")
# What is in these is about secrets, whatever its name.
_ABOUT_FOLDERS = word_set("i18n lang langs layout locale locales translations values workflows")
_CODE_FOLDERS = word_set(
    "app apps bin cmd components crates docs internal lib modules packages pkg scripts src test tests"
)
_ABOUT_WORDS = word_set("check create detect external generate get load manage rotate scan setup sync update")
_DATA_EXTENSIONS = word_set("cfg conf csv enc env ini json properties tfvars toml txt xml yaml yml") | {""}
_NO_SECRET = word_set(
    "baseline dist example examples fixture fixtures mock node_modules sample samples schema sealed template templates"
    " testdata tmpl tpl"
)
_PUBLIC = word_set("bundle ca cacert cacerts cert certificate chain fullchain keyring pub pubkey public")
# What tools call their sign-in, in their own folder in the home folder.
_TOKEN_FILES = word_set("auth.json auth.toml oauth_creds.json token token.json tokens.json")

# Made again by a build or a tool, whatever git says of them.
_REGENERATED_FOLDERS = word_set(
    ".angular .build .cache .dart_tool .docusaurus .eggs .expo .gradle .hypothesis .ipynb_checkpoints .mypy_cache .next"
    " .nox .nuxt .nyc_output .parcel-cache .pytest_cache .ruff_cache .svelte-kit .terraform .tox .turbo .venv .vite"
    " __pycache__ deriveddata htmlcov node_modules playwright-report test-results"
)
_REGENERATED_NAMES = word_set(
    ".coverage .ds_store .eslintcache nohup.out nul singletoncookie singletonlock singletonsocket thumbs.db"
)
_REGENERATED_ENDINGS = (".class", ".egg-info", ".o", ".orig", ".pid", ".pyc", ".pyo", ".rej", ".swp", ".tsbuildinfo")
# Made again, unless git tracks them.
_OUTPUT_FOLDERS = word_set(".output .temp .tmp _build bin build coverage dist logs obj out target temp tmp venv")
_OUTPUT_ENDINGS = (".bak", ".log", ".out", ".prof", ".temp", ".tmp", "-lock.json", "-lock.yaml", ".lock", "~")
# Folders of source go by these names too, so what git would track in them is judged by its own name.
_OUTPUT_OR_SOURCE = word_set("bin build coverage logs out target")
_SOURCE_EXTENSIONS = word_set("bash c cc cpp cs ex go h java jsx kt md php ps1 py rb rs sh sql svelte swift ts tsx vue")
_PACKAGE_FOLDERS = word_set("bower_components deps pods site-packages vendor")
_LIBRARY_FOLDERS = _PACKAGE_FOLDERS | word_set("cache caches third_party")
_DATABASE_ENDINGS = (".db", ".duckdb", ".sqlite", ".sqlite3", ".tfstate")
_DATA_FOLDERS = word_set("backup backups data datasets media pgdata uploads")
# People write these. Of the rest, programs write what is binary or plain data.
_PROSE_EXTENSIONS = word_set("adoc doc docx markdown md mdx odt org pages rst rtf tex txt")
_DESIGN_EXTENSIONS = word_set("ai blend fig key numbers odp ods ppt pptx psd sketch xcf xls xlsx")
_PRINTED_EXTENSIONS = word_set("csv dat diff har info json jsonl lcov map ndjson patch pdf snap sum svg tap tsv xml")
_PRINTED_WORDS = word_set("debug dump errors log out output report result results stderr stdout temp tmp trace")
_COMPILED_ENDINGS = (".d.ts", ".min.css", ".min.js", ".pb.go", "_pb2.py")

_SHELL_FILES = word_set(".bash_login .bash_profile .bashrc .gitconfig .profile .zlogin .zprofile .zshenv .zshrc")
_CLIENT_SETTINGS = (
    "/.claude/settings.json",
    "/.claude/settings.local.json",
    "/managed-settings.json",
    "/.codex/hooks.json",
    "/.codex/config.toml",
    "/etc/codex/requirements.toml",
    "/gemini-cli/settings.json",
    "/.gemini/settings.json",
)
_GIT_CORE = word_set("head config index logs modules objects packed-refs refs")


def _name_words(name: str) -> list[str]:
    return name.translate(_AS_BLANKS).split()


def is_env_file(path: str) -> bool:
    name = last_part(path).lower()
    is_named = name in (".env", ".env*") or name.startswith(".env.") or (name.endswith(".env") and "*" not in name)
    return is_named and _NO_SECRET.isdisjoint(_name_words(name)) and not name.endswith((".defaults", ".ts", ".bak"))


def _is_in_a_store(path: str) -> bool:
    return any(store in f"{path}/" for store in _KEY_STORES)


def _is_named_secret(folders: list[str], name: str, extension: str) -> bool:
    """Whether its name or its folder's says that it holds secrets, and not that it deals with them."""
    stem = _name_words(name.removesuffix(f".{extension}"))
    is_plain = len(stem) == 1 and stem[0] in _SECRET_WORDS
    is_in_code = folders[:1] == ["."] and not _CODE_FOLDERS.isdisjoint(folders)
    if not _ABOUT_FOLDERS.isdisjoint(folders) or name in (".gitignore", ".gitkeep", ".keep"):
        return False
    if extension == "md":
        return is_plain and (stem[0].startswith("cred") or "docs" not in folders)
    if extension not in _DATA_EXTENSIONS or (not extension and is_in_code and name[:1] != "."):
        return extension in _SECRET_WORDS
    if name.startswith((*_KEY_NAMES, "passwords.")) or (
        extension == "json" and any(map(name.__contains__, _KEYS_IN_JSON))
    ):
        return True
    above = folders[1:] if folders[:1] == ["."] and not is_in_code else folders[-1:]
    is_in_secrets = any(folder.strip(".") in _SECRET_WORDS for folder in above)
    return is_in_secrets or (not _SECRET_WORDS.isdisjoint(stem[-1:]) and _ABOUT_WORDS.isdisjoint(stem))


def is_credentials(path: str, portable: str) -> bool:
    """`portable` leaves out the folders above the project, which say nothing of the file."""
    path, portable = path.lower(), portable.lower()
    folder, _, name = portable.rpartition("/")
    extension = name.rpartition(".")[2] if "." in name[1:] else ""
    words = _name_words(name)
    if extension == "pub" or path.endswith(_PUBLIC_IN_A_STORE) or "/.ssh/config.d/" in f"{path}/":
        return False
    if _is_in_a_store(path):
        return "/cache/" not in path or "/.aws/" in path
    if not _NO_SECRET.isdisjoint([*words, *folder.split("/")]) or (
        extension in ("gpg", "key", "pem") and not _PUBLIC.isdisjoint(words)
    ):
        return False
    if ".tfstate" in name and extension.rstrip("*") in _STATE_EXTENSIONS:
        return True  # Terraform's state holds every password and key in plain text.
    if name in _TOKEN_FILES and portable.startswith("~/."):
        return True
    if name in _SECRET_NAMES or portable in _SECRET_IN_HOME or extension in _SECRET_EXTENSIONS:
        return True
    if name.startswith("cookies") and portable[:1] != "." and any(browser in path for browser in _BROWSER_FOLDERS):
        return True
    return (name.startswith(_KEY_NAMES) and not extension) or _is_named_secret(folder.split("/"), name, extension)


def is_regenerated(portable: str) -> bool:
    *folders, name = portable.lower().removesuffix("/**").split("/")
    if name in _REGENERATED_NAMES or name.endswith(_REGENERATED_ENDINGS):
        return True
    return not _REGENERATED_FOLDERS.isdisjoint([*folders, name]) or any(one.endswith(".egg-info") for one in folders)


def is_output(portable: str) -> bool:
    parts = portable.lower().split("/")
    return is_regenerated(portable) or parts[-1].endswith(_OUTPUT_ENDINGS) or not _OUTPUT_FOLDERS.isdisjoint(parts)


def is_source(path: str, portable: str) -> bool:
    """Whether a file that `is_output` by its folder's name was written by somebody after all."""
    *folders, name = portable.lower().split("/")
    outputs = _OUTPUT_FOLDERS.intersection(folders)
    if is_regenerated(portable) or name.endswith((*_OUTPUT_ENDINGS, ".d.ts")) or not outputs <= _OUTPUT_OR_SOURCE:
        return False
    above = folders[: min(map(folders.index, outputs), default=0)]
    if "src" in above or name.rpartition(".")[2] in _SOURCE_EXTENSIONS or ("app" in above and name.endswith(".js")):
        return True
    if "bin" not in outputs or not os.path.isfile(path):
        return "logs" in outputs and name.endswith(_DATABASE_ENDINGS)
    with open(path, "rb") as file:
        return file.read(2) == b"#!"


def is_prose(path: str) -> bool:
    return path.lower().rpartition(".")[2] in _PROSE_EXTENSIONS


def is_typed(path: str) -> bool:
    """Whether a file is of a kind that people write: anything but data, binaries and compiled source."""
    name = last_part(path).lower()
    extension, words = name.rpartition(".")[2], _name_words(name)
    if extension in _PRINTED_EXTENSIONS or name.endswith(_COMPILED_ENDINGS) or "generated" in words:
        return False
    if extension in ("html", "txt", name):
        if not _PRINTED_WORDS.isdisjoint(words):
            return False
    elif is_prose(name) or extension in _DESIGN_EXTENSIONS:
        return True
    if not os.path.isfile(path) or (extension == "js" and os.path.exists(f"{path[:-2]}ts")):
        return False
    with open(path, "rb") as file:
        start = file.read(512)
    return b"\0" not in start or start[:2] in (b"\xff\xfe", b"\xfe\xff")  # Text in UTF-16 has zeros too.


def is_installed_into(folder: str) -> bool:
    """Whether a package manager fills it, with other people's source."""
    return last_part(folder).lower() in _PACKAGE_FOLDERS or os.path.exists(f"{folder}/pyvenv.cfg")


def is_library(name: str) -> bool:
    """A folder of other people's files, or of files that can be made again."""
    return name.lower().lstrip(".") in _LIBRARY_FOLDERS or name == ".git" or is_output(name)


def is_data(path: str) -> bool:
    return path.endswith(_DATABASE_ENDINGS) or path.endswith("/*") or not _DATA_FOLDERS.isdisjoint(path.split("/"))


def is_buried_treasure(portable: str) -> bool:
    """Deep in an ignored folder only the surest signs count."""
    is_for_tests = not {"test", "tests", "cache"}.isdisjoint(_name_words(portable.replace("/", " ")))
    return not is_for_tests and (is_env_file(portable) or portable.endswith(_DATABASE_ENDINGS))


def is_precious(path: str, portable: str) -> bool:
    """Git ignores it because it is private or large, not because it can be made again."""
    is_stored = path.endswith(_DATABASE_ENDINGS) or last_part(path) in _DATA_FOLDERS
    is_for_tests = "test" in _name_words(portable.replace("/", " "))
    return is_env_file(path) or is_credentials(path, portable) or (is_stored and not is_for_tests)


def git_part(path: str) -> str:
    """ "git" for a repository's own history and state, "git-hook" for its hooks."""
    parts = path.lower().split("/")
    at = next((at for at, part in enumerate(parts) if fits(".git", part)), None)
    if at is None or path.endswith((".lock", ".sample")):
        return "git-hook" if ".husky" in parts[-2:] else ""
    inside = parts[at + 1] if parts[at + 1 :] else "*"
    if inside == "hooks":
        return "git-hook"
    return "git" if inside == "**" or any(fits(name, inside) for name in _GIT_CORE) else ""


def kinds_of(path: str, portable: str) -> list[str]:
    lowered = path.lower()  # On macOS and Windows, any letter case names the same file.
    name = last_part(lowered)
    is_secret = is_credentials(path, portable)
    found = {
        "credentials": is_secret,
        "key-store": is_secret and _is_in_a_store(lowered) and "/run/secrets" not in path,
        "env-file": is_env_file(path),
        "client-settings": lowered.endswith(_CLIENT_SETTINGS),
        "shell-settings": (name in _SHELL_FILES and portable[:1] == "~") or "/.config/fish/" in lowered,
    }
    return [kind for kind, holds in found.items() if holds]


_AS_BLANKS = str.maketrans("._-*", "    ")
