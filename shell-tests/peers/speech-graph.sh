#!/usr/bin/env bash
# On a real speech graph each stage agrees with OpenFst's, and can be swapped for it.
set -euo pipefail
theirs=$FSTKIT_PEERS/bin
data=$("$REPOSITORY"/benches/workload "${FSTKIT_WORKLOAD:-small}")
states() { fstinfo "$1" | awk '/^# of states/ { print $NF }'; }

fstcompile --isymbols="$data/phones.txt" --osymbols="$data/words.txt" "$data/L.txt" |
  fstarcsort --sort_type=olabel >L.fst
"$theirs"/fstequal L.fst "$data/L.fst"

fstcompose L.fst "$data/G.fst" composed.fst
"$theirs"/fstcompose L.fst "$data/G.fst" | "$theirs"/fstequal - composed.fst
fstdeterminize composed.fst determinized.fst
"$theirs"/fstdeterminize composed.fst | "$theirs"/fstequal - determinized.fst
fstminimize determinized.fst ours.fst
"$theirs"/fstminimize determinized.fst theirs.fst

difference=$(($(states ours.fst) - $(states theirs.fst)))
((${difference#-} * 1000 <= $(states theirs.fst)))
# With label pairs as symbols both are deterministic acceptors, which OpenFst compares exactly.
"$theirs"/fstencode --encode_labels ours.fst codes ours.encoded
"$theirs"/fstencode --encode_labels --encode_reuse theirs.fst codes theirs.encoded
"$theirs"/fstequivalent ours.encoded theirs.encoded

"$theirs"/fstcompose L.fst "$data/G.fst" | fstdeterminize | "$theirs"/fstminimize | fstequal - theirs.fst
fstcompose L.fst "$data/G.fst" | "$theirs"/fstdeterminize | fstminimize | fstequal - ours.fst
for file in L composed determinized ours; do
  "$theirs"/fstinfo --fst_verify_properties $file.fst | diff - <(fstinfo $file.fst)
done
"$theirs"/fstprint ours.fst | cmp - <(fstprint ours.fst)
