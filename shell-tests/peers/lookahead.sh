#!/usr/bin/env bash
# The lookahead recipe on a real lexicon and language model gives the same graph with either toolkit.
set -euo pipefail
export LD_LIBRARY_PATH=$FSTKIT_PEERS/lib/fst
theirs=$FSTKIT_PEERS/bin
data=$("$REPOSITORY"/benches/workload "${FSTKIT_WORKLOAD:-small}")

# An ngram model needs the bigram that ends each trigram, and has no labels for the sentence marks.
awk '/-grams:/ { order++ } order == 2 { seen[$2, $3] } order < 3 || NF < 4 || ($3, $4) in seen' "$data/lm.arpa" |
  "$theirs"/arpa2fst --read-symbol-table="$data/words.txt" - - | fstprint |
  awk 'NR == 1 { print $2, "Infinity"; next } NF > 3 && $2 == 1 { print $1, $5; next } NF > 3 { print }' |
  fstcompile >G.fst
fstdeterminize "$data/L.fst" L.fst

recipe() {
  "$1"fstconvert --fst_type=olabel_lookahead --save_relabel_opairs="$2.pairs" L.fst "$2.L"
  "$theirs"/fstrelabel --relabel_ipairs="$2.pairs" --relabel_opairs="$2.pairs" G.fst |
    "$1"fstarcsort | "$1"fstconvert --fst_type=ngram - "$2.G"
}
recipe "" ours
recipe "$theirs/" theirs

"$theirs"/fstcompose --connect=false theirs.L theirs.G expected.fst
"$theirs"/fstcompose --connect=false ours.L ours.G | "$theirs"/fstequal - expected.fst
fstcompose --connect=false theirs.L theirs.G | "$theirs"/fstequal - expected.fst
