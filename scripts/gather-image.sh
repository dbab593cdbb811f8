#!/usr/bin/env bash
# Fills the folder ROOT with all the files of the container image: the binary, its libraries and a user.
set -euo pipefail
[ $# -eq 2 ] || { echo "usage: $0 BINARY ROOT" >&2; exit 2; }
binary=$1 root=$2
umask 022

linked=$(ldd "$binary")
if grep 'not found' <<<"$linked" >&2; then exit 1; fi
mapfile -t libraries < <(grep -o '/[^ ]*' <<<"$linked")

install -D --strip "$binary" "$root/usr/local/bin/gpugate"
for library in "${libraries[@]}"; do install -D "$library" "$root$library"; done

mkdir -p "$root/etc"
echo 'gpugate:x:65532:65532::/nonexistent:/sbin/nologin' >"$root/etc/passwd"
echo 'gpugate:x:65532:' >"$root/etc/group"
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"

# The libraries' licences, and their package records in the place where image scanners look.
if command -v dpkg-query >/dev/null; then
  mkdir -p "$root/var/lib/dpkg/status.d"
  for library in "${libraries[@]}"; do
    package=$(dpkg-query --search "*-linux-gnu*/${library##*/}" | sed -n '1s/:.*//p') || continue
    dpkg-query --status "$package" >"$root/var/lib/dpkg/status.d/$package"
    copyright=/usr/share/doc/$package/copyright
    if [ -f "$copyright" ]; then install -D -m 644 "$copyright" "$root$copyright"; fi
  done
  install -D -m 644 /etc/os-release "$root/etc/os-release"
fi
