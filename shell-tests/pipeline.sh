#!/usr/bin/env bash
# The main pipeline gives the same graph through pipes, files and const files, and it decodes.
set -euo pipefail
cp "$REPOSITORY"/examples/pipeline/*.{txt,syms} .
for type in vector const; do
  fstcompile --fst_type=$type --isymbols=phones.syms --osymbols=words.syms --keep_isymbols lexicon.txt L.$type
  fstcompile --fst_type=$type --isymbols=words.syms --osymbols=words.syms --keep_osymbols grammar.txt G.$type
done
fstcompose L.vector G.vector | fstdeterminize | fstminimize >piped.fst
fstcompose L.const G.const LG.fst
fstdeterminize LG.fst LG.fst
fstminimize LG.fst LG.fst
cmp piped.fst LG.fst

echo DH AH K AE P S AE NG | awk '{ for (i = 1; i <= NF; i++) print i - 1, i, $i; print NF }' |
  fstcompile --acceptor --isymbols=phones.syms | fstcompose - LG.fst | fstprint |
  awk 'NF >= 4 && $4 != "<eps>" { printf "%s ", $4 } { cost += $5 } END { print cost }' >decoded
test "$(cat decoded)" = "the cap sang 4.5"
