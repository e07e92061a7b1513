#!/usr/bin/env bash
# Every tool ends on shapes that would overflow a stack or take quadratic time: a long chain, a chain
# of epsilons, one state with many arcs, the empty FST, and an archive of many entries.
set -euo pipefail
size=${FSTKIT_SHAPE_SIZE:-50000}
{ seq 0 $((size - 1)) | awk '{ print $1, $1 + 1, $1 % 9 + 1, 0.5 }' && echo "$size"; } >chain.txt
awk 'NF > 1 { $3 = 0 } 1' chain.txt >epsilons.txt
{ seq "$size" | awk -v n="$size" '{ print 0, $1, n + 1 - $1, $1 % 7; print $1 }'; } >fan.txt
: >empty.txt
echo 1 >one
echo 1 2 >pairs
printf '0 1 0 99999999\n1\n' | fstcompile >root
printf '0 1 1\n1\n' | fstcompile --acceptor >word

run() { timeout 120 "$@" >out 2>log || { echo "$* failed on $shape: $(cat log)" >&2 && return 1; }; }
for shape in chain epsilons fan empty; do
  fstcompile --acceptor $shape.txt a
  for tool in fst{arcsort,closure,compress,connect,convert,determinize,disambiguate,draw,epsnormalize,info,invert} \
    fst{minimize,print,project,randgen,reverse,rmepsilon,shortestdistance,shortestpath,symbols,synchronize,topsort} \
    fst{determinizelog,determinizestar,minimizeencoded,pushspecial,rmepslocal} \
    'fstconvert --fst_type='{const,compact_acceptor,olabel_lookahead} 'fstmap --map_type='arc_{sum,unique} \
    'fstprune --weight=2' 'fstpush --push_weights --push_labels' 'fstrelabel --relabel_ipairs=pairs' \
    'fstshortestpath --nshortest=3 --unique' 'fstspecial --fst_type=rho --rho_fst_rho_label=99999999' \
    'fstaddselfloops one one' 'fstaddsubsequentialloop 9' 'fstcomposecontext windows' 'fstrmsymbols one' 'fstisstochastic --delta=1e30' \
    fst{concat,equal,equivalent,isomorphic,union,compose,intersect,tablecompose}' a' 'fstphicompose 99999999 a'; do
    read -ra words <<<"$tool"
    run "${words[@]}" a
  done
  run fstdifference a word
  run fstencode --encode_labels --encode_weights a codes
  run fstreplace root 99999998 a 99999999
  run fstreweight a pairs
done

shape=archive
seq "$size" >lines
farcompilestrings --token_type=byte lines a.far
for tool in farinfo farconvert 'farprintstrings --token_type=byte' far{equal,isomorphic}' a.far'; do
  read -ra words <<<"$tool"
  run "${words[@]}" a.far
done
run farencode --encode_labels a.far codes
farprintstrings --token_type=byte a.far | cmp - lines
