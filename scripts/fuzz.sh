#!/usr/bin/env bash
# Runs each fuzzer for SECONDS. An input that fails is kept in build/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:?usage: scripts/fuzz.sh SECONDS}

# libFuzzer writes to the first folder that it is given, and only reads the seeds.
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
for target in review quantity node; do
  echo "==> fuzz_$target for $seconds s" >&2
  mkdir "$corpus/$target"
  "build/fuzz/tests/fuzz_$target" -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
    -artifact_prefix="build/fuzz/$target-" "$corpus/$target" "tests/fuzz/seeds/$target"
done
