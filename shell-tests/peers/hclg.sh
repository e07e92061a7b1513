#!/usr/bin/env bash
# Our decoding graph has the size of Kaldi's at every stage, and Kaldi decodes the same from both.
set -euo pipefail
kaldi=$FSTKIT_PEERS/bin
hclg=$REPOSITORY/benches/hclg
data=$("$REPOSITORY"/benches/workload "${FSTKIT_WORKLOAD:-small}")
size() { "$kaldi"/fstinfo --test_properties=false "$1" | awk '/^# of (states|arcs)/ { printf "%s ", $NF }'; }

# Kaldi spreads each sentence's HMM states over 300 frames, whose features it only counts.
speak() {
  awk '{ print $1, "["; for (i = 0; i < 300; i++) print 0; print "]" }' ../spoken >frames
  "$kaldi"/compile-train-graphs --read-disambig-syms=theirs/marks.int tree model "$data/L.fst" \
    ark:../spoken ark:- |
    "$kaldi"/align-equal-compiled ark:- ark:frames ark:- | "$kaldi"/ali-to-pdf model ark:- ark,t:- |
    python3 "$hclg/synthesize.py" likelihoods "$pdfs" | "$kaldi"/copy-matrix ark:- ark:likelihoods
}

decode() {
  "$kaldi"/latgen-faster-mapped --acoustic-scale=1 --beam=16 --lattice-beam=1 --allow-partial=false \
    model "$1/HCLG.fst" ark:likelihoods ark:- | "$kaldi"/lattice-1best ark:- ark:- |
    "$kaldi"/nbest-to-linear ark:- ark:/dev/null "ark,t:$1/words" "ark,t:$1/graph" "ark,t:$1/sound"
  join "$1/graph" "$1/sound" >"$1/costs"
}

check() {
  "$hclg/model" "$1" "$data" tree >model
  pdfs=$("$kaldi"/tree-info tree | awk '$1 == "num-pdfs" { print $2 }')
  ((pdfs >= $2))
  mkdir ours theirs
  "$hclg/build" "$data" tree model ours >ours/HCLG.fst
  PATH=$kaldi:$PATH "$hclg/build" "$data" tree model theirs >theirs/HCLG.fst
  for stage in LG CLG Ha HCLGa HCLG; do
    echo "$1 $stage $(size ours/$stage.fst) $(size theirs/$stage.fst)" |
      awk 'function near(a, b) { return b > 0 && a >= 0.99 * b && a <= 1.01 * b }
        { print; exit !(near($3, $5) && near($4, $6)) }'
  done

  speak
  decode ours
  decode theirs
  diff ours/words theirs/words
  awk 'NF < 2 { exit 1 }' ours/words
  # Strict mode fails on a missing sentence. Homophones keep the error rate above zero.
  "$kaldi"/compute-wer --mode=strict ark:../spoken ark:ours/words |
    awk '$1 == "%WER" { print; good = $2 < 15 } END { exit !good }'
  join ours/costs theirs/costs |
    awk -v expected="$(wc -l <../spoken)" 'function near(x) { return -0.05 <= x && x <= 0.05 }
      { print; good += near($2 - $4) && near($3 - $5) && near($2 + $3 - $4 - $5) }
      END { exit good != expected }'
}

python3 "$hclg/synthesize.py" sentences "$data" >spoken
mkdir monophone triphone
(
  cd monophone
  check monophone 100
)
(
  cd triphone
  check triphone 1000
)
