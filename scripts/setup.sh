# shellcheck shell=bash
# Sourced by ./dev. Libraries come from Debian; the control plane and the Python tools from conda-forge, in .env/.

say() { printf '==> %s\n' "$*" >&2; }
die() { say "$@" && exit 2; }
have() { command -v "$1" >/dev/null; }

with_tools() { PATH="$PWD/.env/bin:$PATH" "$@"; }

need_packages() {
  if ! have apt-get; then
    say "This is not Debian, so these or their equivalents must be installed already: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$EUID" -ne 0 ]; then
    have sudo || die "As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# What a configure needs, and any packages named.
need_compiler() {
  local packages
  mapfile -t packages <scripts/build-packages.txt
  need_packages "${packages[@]}" ccache catch2 librapidcheck-dev "$@"
}

# Makes .env/ match environment.yml, if a conda of any kind is on PATH.
update_conda_env() {
  local conda
  cmp -s environment.yml .env/environment.yml && return
  conda=$(type -P micromamba || type -P mamba || type -P conda) || return 0
  say "Installing environment.yml into .env/ with ${conda##*/}"
  # Anything else by that name, such as a virtualenv, is not ours to remove.
  if [ -d .env/conda-meta ]; then rm -rf .env; fi
  "$conda" env create --quiet --yes --prefix "$PWD/.env" --file environment.yml
  cp environment.yml .env/
}

need_conda_tools() {
  local tool
  update_conda_env
  for tool; do
    with_tools have "$tool" || die "$tool is missing. Install it, or put micromamba, mamba or conda on PATH."
  done
}

# Only the peers need Go, so it is kept out of .env/. Takes the folder to install it in.
need_go() {
  local conda
  PATH=$PATH:$1/bin
  have go && return
  conda=$(type -P micromamba || type -P mamba || type -P conda) || die "Install Go, or put micromamba, mamba or conda on PATH."
  say "Installing Go into $1 with ${conda##*/}"
  "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge go-nocgo
}

need_test_tools() {
  update_conda_env
  need_packages openssl
  [ -x .env/bin/pytest ] || need_packages python3-pytest python3-yaml
}

report_skipped_tests() {
  local tool missing=()
  for tool in etcd kube-apiserver kube-controller-manager kube-scheduler kubectl helm; do
    with_tools have "$tool" || [ -x "${KUBEBUILDER_ASSETS:-/nonexistent}/$tool" ] || missing+=("$tool")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "NOT RUN: end-to-end and chart tests, for want of ${missing[*]}."
  say "Put micromamba, mamba or conda on PATH, or set KUBEBUILDER_ASSETS to a folder that has them."
}

# CMake looks for libraries beside each folder on PATH, and would mix a conda environment's with Debian's.
path_without_conda() {
  local folder folders kept=
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${folders[@]}"; do
    if have apt-get && [ -d "$folder/../conda-meta" ]; then continue; fi
    kept+=${kept:+:}$folder
  done
  echo "$kept"
}

# The first python3 on PATH need not be the one that Debian's python3-yaml serves.
python_with_yaml() {
  local python
  for python in python3 /usr/bin/python3 .env/bin/python3; do
    "$python" -c 'import yaml' 2>/dev/null && echo "$python" && return
  done
  die "No python3 has PyYAML. Install python3-yaml."
}
