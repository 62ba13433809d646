#!/bin/sh
# Runs one program three times: unbroken, with a loss, and with losses under unlost.
# usage: demo.sh BUILD_FOLDER [SUBMISSIONS]
set -u
unlost=$1/bin/unlost
coral=$1/examples/coral
out=$1/demo
count=${2:-100}
losses=$((count / 5)),$((count / 2)),$((count * 9 / 10))

indent() { sed 's/^/   /' "$out/log"; }
fail() { echo "   $1"; exit 1; }
# Both streams go to the log, and so does the shell's own word on a crash.
logged() { sh -c '"$@"; exit' sh "$@" >"$out/log" 2>&1; }

mkdir -p "$out" && rm -f "$out"/*.png || exit
ulimit -c 0
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$(realpath "$out")}" # Mesa complains without one.

echo "1. Unbroken: a reaction-diffusion whose state lives only on the GPU."
logged "$coral" "$out/unbroken.png" "$count" || { indent; fail "It failed with no loss."; }
indent

echo "2. Unprotected: the driver reports a lost device at submission $((count / 2))."
logged "$unlost" run --unprotected --lose-at $((count / 2)) -- "$coral" "$out/unprotected.png" "$count"
status=$?
grep -i -m 1 'lost' "$out/log" | sed 's/^ */   /'
[ $status -gt 128 ] || { indent; fail "It should have crashed, but ended with status $status."; }
echo "   It died of SIG$(kill -l $status), with no picture."

echo "3. Under unlost: the same program loses its device at submissions $losses."
logged "$unlost" run --no-quiet --lose-at "$losses" -- "$coral" "$out/recovered.png" "$count"
status=$?
indent
[ $status -eq 0 ] || fail "It failed with status $status."
[ "$(grep -c 'recovered from' "$out/log")" -eq 3 ] || fail "It should have recovered three times."
cmp -s "$out/unbroken.png" "$out/recovered.png" || fail "Its picture DIFFERS from the unbroken run's."

echo
echo "The picture is the unbroken run's, byte for byte: $out/recovered.png"
