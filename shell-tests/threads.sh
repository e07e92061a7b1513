#!/usr/bin/env bash
# Results do not depend on the number of threads, on inputs large enough to use them.
set -euo pipefail
awk 'BEGIN {
  print "\\data\\\nngram 1=402\nngram 2=160000\n\\1-grams:\n-9 <s> -1\n-1 </s>"
  for (a = 0; a < 400; a++) print -2, "w" a, -0.5
  print "\\2-grams:"
  for (a = 0; a < 400; a++) for (b = 0; b < 400; b++) print -1 - (a % 7 * b % 11) / 8, "w" a, "w" b
  print "\\end\\"
}' >lm.arpa
for threads in 1 4; do
  arpa2fst --threads=$threads --disambig-symbol='#0' lm.arpa | fstminimize --threads=$threads >$threads.fst
done
cmp 1.fst 4.fst
test "$(fstinfo 1.fst | awk '/^# of states/ { print $NF }')" = 9
