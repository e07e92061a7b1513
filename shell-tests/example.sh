#!/usr/bin/env bash
# The README's first command. Outside the checkout it uses the tools on PATH.
set -euo pipefail
cp -r "$REPOSITORY/examples" .
examples/pipeline/run >graph
head -n 1 graph | grep -Fx $'0\t1\tDH\tthe\t0.75'
test "$(wc -l <graph)" = 11
