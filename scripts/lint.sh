#!/usr/bin/env bash
# Runs every linter, quickest first, and fails at the end if any did. Needs the lint preset to be configured.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

failed=()
check() {
  echo "==> $1" >&2
  "$@" || failed+=("$1")
}

mapfile -t sources < <(git ls-files '*.cpp')
mapfile -t headers < <(git ls-files '*.hpp')
mapfile -t scripts < <(git ls-files dev .ci/run '*.sh')

clang_tidy() {
  # The compile commands are GCC's, and its warnings are checked in the release build.
  run-clang-tidy-19 -p build/lint -quiet -j "$(nproc)" -warnings-as-errors='*' -extra-arg=-w \
    '/all_layers\.dir/|/json/parse\.cpp|/tests/|/gpugate[a-z-]*\.dir/|/static-plugin\.dir/'
}

check clang-format-19 --dry-run --Werror "${sources[@]}" "${headers[@]}"
check shellcheck "${scripts[@]}"
check ruff check
check ruff format --check
check mypy --strict bench scripts/release.py scripts/sbom.py
check clang_tidy

if [ ${#failed[@]} -gt 0 ]; then
  echo "==> Failed: ${failed[*]}" >&2
  exit 1
fi
