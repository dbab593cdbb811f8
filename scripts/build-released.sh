#!/usr/bin/env bash
# Unpacks and builds a released commit in the folder given, for the upgrade test. It is not optimised, to save time.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
commit=$1 folder=$2

[ ! -x "$folder/build/gpugate" ] || exit 0
mkdir -p "$folder"
git archive "$commit" | tar -x -C "$folder"
PATH=$(path_without_conda)
cmake -S "$folder" -B "$folder/build" -G Ninja -DCMAKE_BUILD_TYPE=None -DBUILD_TESTING=OFF \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
cmake --build "$folder/build" --target gpugate --parallel "$(nproc)"
