#!/usr/bin/env bash
# A lexicon with homophones: the first message is the cause, and the next stage points to it.
set -euo pipefail
printf '%s\n' '<eps> 0' 'DH 1' 'EH 2' 'R 3' 'their 4' 'there 5' >syms
printf '%s\n' '0 1 DH their' '1 2 EH <eps>' '2 5 R <eps>' '0 3 DH there 1' '3 4 EH <eps>' '4 5 R <eps>' 5 |
  fstcompile --isymbols=syms --osymbols=syms --keep_isymbols --keep_osymbols >L.fst

if (fstdeterminize L.fst | fstminimize - out.fst) 2>messages; then exit 1; fi
test ! -e out.fst
head -n 2 messages | grep -F '"DH EH R" gives both "their" and "there"'
tail -n 2 messages | grep 'fstminimize: .* empty'

fstdeterminize --det_type=disambiguate L.fst | fstprint >best
test "$(grep -c their best) $(grep -c there best)" = "1 0"
