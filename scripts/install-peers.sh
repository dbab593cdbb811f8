#!/usr/bin/env bash
# Builds pinned releases of the schedulers from Go's module registry, into the folder given.
set -euo pipefail
peers=$1

# install NAME MODULE@VERSION COMMANDS [GO_MOD_EDIT_FLAG...]
install() {
  local folder=$peers/$1 release=$2 commands source
  read -ra commands <<<"$3"
  shift 3
  [ "$(cat "$folder/release" 2>/dev/null)" != "$release" ] || return 0
  echo "==> Building $release in $folder" >&2
  go mod download "$release"
  source=$(go list -m -f '{{.Dir}}' "$release")
  rm -rf "$folder"
  mkdir -p "$folder"
  cp -r --no-preserve=mode "$source" "$folder/source"
  [ $# -eq 0 ] || go -C "$folder/source" mod edit "$@"
  go -C "$folder/source" build -mod=mod -trimpath -o "$folder/" "${commands[@]/#/./cmd/}"
  echo "$release" >"$folder/release"
}

# Volcano's module leaves out the folder to which it points its own API module.
install volcano volcano.sh/volcano@v1.15.1 "scheduler controller-manager" \
  -dropreplace=volcano.sh/apis -require=volcano.sh/apis@v1.15.2
install kai github.com/kai-scheduler/KAI-scheduler@v0.16.9 "scheduler podgrouper"

# HAMi tags its releases v2 under a module path with no /v2, so Go cannot name them, and the registry serves no commit of it.
[ -x "$peers/hami/scheduler" ] || echo "==> HAMi is left out. To test it, put its scheduler at $peers/hami/scheduler" >&2
