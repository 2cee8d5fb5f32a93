"""What we know about programs, as tables."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def word_table(words: str, kind: str) -> dict[str, str]:
    return dict.fromkeys(words.split(), kind)


SHELL_TOOLS = ("Bash", "PowerShell")
EDIT_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write", "Delete", "Patch")
# Their `files` are calls of the file tools, each with its `tool`.
BATCH_TOOLS = ("Patch", "ReadMany")
PATCH_PROGRAMS = ("apply_patch", "applypatch")
PATH_PARAMETERS = ("file_path", "notebook_path", "path")
SHELLS = word_set("ash bash csh dash fish ksh sh tcsh zsh")
INTERPRETERS = word_set("bun deno node perl php python python2 python3 ruby ts-node tsx")
# Frameworks' programs, with the subcommands that run code.
CONSOLES = {
    **dict.fromkeys(("django", "django-admin", "flask", "manage.py"), ("shell", "shell_plus")),
    "artisan": ("tinker",),
    "rails": ("c", "console", "r", "runner"),
}
FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")

_COMPOSE = "-f -p --env-file --file --profile --project-directory --project-name"
_EXEC = "-e -u -w --env --env-file --index --user --workdir"
_RUN = (
    f"{_EXEC} -h -l -m -p -v --add-host --cap-add --cpus --device --entrypoint --gpus --hostname --label --link"
    " --memory --mount --name --net --network --platform --publish --pull --restart --security-opt --shm-size --volume"
)
_GREP = (
    "-A -B -C -D -d -e -f -m --after-context --before-context --binary-files --context --exclude --exclude-dir --file"
    " --include --max-count --regexp"
)
_POSTGRES = "-O -T -U -c -d -f -h -p -v --command --dbname --file --host --port --username"
_KUBECTL = "-c -f -k -l -n -o -s --as --cluster --container --context --kubeconfig --namespace --output --server --user"
_PYTHON = "-c -m -W -X"
_SHELL = "-o -O --init-file --rcfile"

# Flags that take the next word as their value, by program or by program and subcommands.
VALUE_FLAGS = {
    **dict.fromkeys(SHELLS, _SHELL),
    **dict.fromkeys(("createdb", "dropdb", "psql"), _POSTGRES),
    **dict.fromkeys(("ack", "ag"), "-A -B -C -G -m --depth --ignore --ignore-dir"),
    **dict.fromkeys(("fly ssh", "flyctl ssh"), "-C -a --app --command"),
    **dict.fromkeys(("mariadb", "mysql"), "-D -P -S -e -h -u --database --execute --host --port --user"),
    **dict.fromkeys(("ts-node", "tsx"), "-e -p --eval --print"),
    "artisan": "--execute",
    "awk": "-F -f -i -v",
    "aws": "--cli-read-timeout --color --endpoint-url --exclude --include --output --profile --query --region",
    "az": "-c -g -n -o --name --output --prefix --query --resource-group --subscription",
    "bun": "-e --cwd --eval --filter",
    "conda": "-n -p --name --prefix",
    "cp": "-S -t --target-directory",
    "curl": "-A -F -H -T -X -d -e -o -u -w --data --data-binary --data-raw --data-urlencode --form --header --json"
    " --output --output-dir --request --upload-file --url --user",
    "doas": "-u -C",
    "docker": "-H -c -l --config --context --host --log-level",
    "docker compose": _COMPOSE,
    "docker compose exec": _EXEC,
    "docker compose run": _RUN,
    "docker container create": _RUN,
    "docker container exec": _EXEC,
    "docker container run": _RUN,
    "docker create": _RUN,
    "docker exec": _EXEC,
    "docker run": _RUN,
    "docker-compose": _COMPOSE,
    "docker-compose exec": _EXEC,
    "docker-compose run": _RUN,
    "egrep": _GREP,
    "fgrep": _GREP,
    "env": "-C -P -S -u --chdir --split-string --unset",
    "exec": "-a",
    "fd": "-E -d -e -t --exclude --extension --max-depth --type",
    "flock": "-E -c -w --command --timeout",
    "gcloud": "--account --command --configuration --filter --format --project --region --verbosity --zone",
    "gh": "-R -F -H -X -b -f -q -t --body --field --jq --json --method --repo --title",
    "git": "-C -c --config-env --git-dir --namespace --work-tree",
    "git am": "--directory --exclude --include",
    "git branch": "-u --contains --format --set-upstream-to --sort",
    "git checkout": "-B -b --conflict --orphan",
    "git clean": "-e --exclude",
    "git clone": "-b -c -o --branch --config --depth --filter --origin --reference",
    "git commit": "-C -F -c -m -t --author --date --file --fixup --message --squash --trailer",
    "git fetch": "-j -o --depth --filter --jobs",
    "git merge": "-F -X -m -s --file --message --strategy",
    "git push": "-o --exec --push-option --receive-pack --repo",
    "git rebase": "-X -s -x --exec --onto --strategy",
    "git restore": "-s --source",
    "git stash": "-m --message",
    "git subtree": "-P -m --prefix",
    "git switch": "-C -c --create --force-create --orphan",
    "git tag": "-F -m -u --file --message",
    "git update-ref": "-m",
    "git worktree": "-B -b --reason",
    "go": "-C -o -run -tags",
    "grep": _GREP,
    "helm": "-f -n --kube-context --kubeconfig --namespace --set --values",
    "heroku": "-a -r --app --confirm --remote",
    "install": "-g -m -o -t",
    "ionice": "-c -n",
    "jq": "-L -f --arg --argjson --indent --rawfile --slurpfile",
    "kubectl": _KUBECTL,
    "make": "-C -f --directory --file",
    "manage.py shell": "-c --command",
    "mkdir": "-m",
    "mktemp": "-p --suffix",
    "mv": "-S -t --target-directory",
    "nice": "-n --adjustment",
    "nix-shell": "-p --command --run",
    "node": "-e -p -r --eval --print --require",
    "npm": "-w --prefix --registry --tag --workspace",
    "npx": "-c -p --call --package",
    "oc": _KUBECTL,
    "openssl": "-in -keyout -out",
    "parallel": "-I -N -P -S -a -j -n --colsep --delay --halt --joblog --jobs --results --timeout --workdir",
    "perl": "-E -I -M -e",
    "php": "-d -r",
    "pnpm": "-C -F --dir --filter",
    "pulumi": "-C -s --cwd --stack",
    "python": _PYTHON,
    "python3": _PYTHON,
    "rails": "-e --environment",
    "redis-cli": "-a -h -n -p -s -u --pass --pattern --user",
    "rg": "-A -B -C -E -M -T -d -e -f -g -j -m -r -t --after-context --before-context --color --colors --context"
    " --encoding --engine --file --glob --iglob --ignore-file --max-columns --max-count --max-depth --max-filesize"
    " --pre --regexp --replace --sort --sortr --threads --type --type-add --type-not",
    "rsync": "-e -f --exclude --exclude-from --files-from --filter --include --rsh",
    "ruby": "-I -e -r",
    "runuser": "-c -g -u",
    "scp": "-F -J -P -c -i -l -o",
    "screen": "-S -X -p",
    "script": "-c --command",
    "sed": "-e -f --expression --file",
    "shred": "-n -s",
    "sort": "-k -o -t --output",
    "sqlite3": "-cmd -init -separator",
    "ssh": "-B -D -E -F -I -J -L -O -Q -R -S -W -b -c -e -i -l -m -o -p -w",
    "sshpass": "-P -d -f -p",
    "stdbuf": "-e -i -o",
    "strace": "-e -o -p -s",
    "su": "-c -g -s --command --shell",
    "sudo": "-C -D -g -h -p -u --chdir --group --user",
    "tar": "-C -f --directory --exclude --file",
    "time": "-f -o --format",
    "timeout": "-k -s --kill-after --signal",
    "tmux": "-L -S -c -n -s -t",
    "touch": "-d -r -t",
    "truncate": "-r -s --size",
    "uv": "-p --directory --env-file --extra --group --package --project --python --with",
    "uvx": "-p --from --python --with",
    "vagrant ssh": "-c --command",
    "watch": "-n --interval",
    "wget": "-O -P -o --body-file --method --output-document --post-file",
    "wsl": "-d -u --cd --distribution --user",
    "xargs": "-E -I -J -L -P -a -d -n -s --arg-file --delimiter --max-args --max-chars --max-procs",
    "yarn": "--cwd",
}

# Short flags whose value, if they have one, is in the same word.
ATTACHED_VALUE_FLAGS = {
    "git commit": ("-S", "-uall", "-uno", "-unormal"),
    "sed": ("-i",),
    "perl": ("-i",),
    "mysql": ("-p",),
}

# Programs that take any unambiguous start of a long flag, with the flags that matter and the letters that they need.
ABBREVIATED_FLAGS = {
    "git": {"--hard": 4, "--force": 4, "--no-verify": 9, "--mirror": 4, "--delete": 5, "--discard-changes": 5},
    "rm": {"--recursive": 3, "--force": 3},
}

# The flags with which a program works in another directory.
DIRECTORY_FLAGS = {
    "env": ("-C", "--chdir"),
    "git": ("-C", "--work-tree"),
    "go": ("-C",),
    "make": ("-C", "--directory"),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "sudo": ("-D", "--chdir"),
    "uv": ("--directory",),
    "yarn": ("--cwd",),
}

# With these, a program only says what it would do.
DRY_RUN_FLAGS = word_set("--dry-run --dryrun --help --preview-only --what-if -dry-run -help -whatif")
OWN_DRY_RUN_FLAGS = {
    "aws": ("--generate-cli-skeleton",),
    "cargo": ("-n",),
    "git": ("-h",),
    "git clean": ("-n",),
    "git filter-repo": ("--analyze",),
    "git prune": ("-n",),
    "git push": ("-n",),
    "git reflog": ("-n",),
    "git rm": ("-n",),
    "gsutil rsync": ("-n",),
    "rclone": ("-n",),
    "rsync": ("-n", "--list-only"),
    "wipefs": ("-n", "--no-act"),
}

MAKES_A_CONTAINER = ("docker run", "docker create", "docker container run", "docker container create")
NAMES_A_CONTAINER = "docker --name"  # How a session remembers any of these, with the name.
# What removes a thing by its name, with what creates it.
CREATED_BY = {
    **dict.fromkeys(("docker rm", "docker container rm", "docker container remove"), NAMES_A_CONTAINER),
    "docker volume rm": "docker volume create",
    "dropdb": "createdb",
    "kubectl delete namespace": "kubectl create namespace",
    "kubectl delete ns": "kubectl create ns",
}

# Programs that change PATH for the rest of the command.
ACTIVATORS = word_set("conda fnm mamba micromamba nvm pyenv workon")

# Programs that change nothing, and whose output is somebody else's text.
READERS = word_set(
    "awk basename cat cd column cut date diff dirname du echo egrep export false fd file find grep head jq less ls"
    " nl printf pwd rg sed set sleep sort stat tail tee test tr tree true type uniq wc which xargs yq"
)
# Programs that pass what they are fed on to whoever reads their output.
FILTERS = READERS | word_set("base64 fold od rev strings xxd")
READING_SUBCOMMANDS = {
    "docker": word_set("logs ps"),
    "gh": word_set("api issue pr run search"),
    "git": word_set("blame branch diff grep log ls-files rev-parse show status"),
    "kubectl": word_set("describe get logs"),
}

# Words by which a program, subcommand or script is known for a check that is red at times.
CHECK_WORDS = word_set(
    "biome build check checks ci clippy eslint jest lint mypy pytest rspec ruff test tests tsc typecheck"
    " verify vet vitest"
)

WRITE_ONLY_WHAT_THEY_NAME = READERS | word_set(
    ": chmod chown cp curl dd install kill ln mkdir mv pkill popd pushd rm rmdir rsync scp ssh touch truncate wait"
)
# What a word in the name of a program, a script, a subcommand or a flag says of the files that it writes.
ROLES = (
    word_table(" ".join(CHECK_WORDS - {"build"}) + " dev install serve server start up watch", "waits")
    | word_table("black commit fix fmt format git gofmt isort patch prettier rubocop rustfmt", "rewrites")
    | word_table(
        "7z codegen cookiecutter create g gen generate generator init makemigrations migrate new protoc revision"
        " scaffold startapp startproject tar unzip",
        "generates",
    )
)
