#!/bin/sh
# Has Kaldi's programs, which must be on PATH, make the other files here from every.config.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# table COLUMNS ROWS...: a text archive with a matrix of each height.
table() {
  awk -v shape="$*" 'BEGIN { n = split(shape, size)
    for (u = 2; u <= n; u++) { printf "utt%d [", u - 1
      for (i = 0; i < size[u] * size[1]; i++) printf "%s %.3f", i % size[1] ? "" : "\n", 2 * sin(++k * k)
      print " ]" } }'
}
table 3 1 9 23 | copy-feats --compress=true ark:- ark:feats.ark
table 2 1 2 5 | copy-feats ark:- ark:ivectors.ark

# A step of training gathers the statistics that batch norm needs and that nnet3-info shows.
awk 'BEGIN { printf "utt3"; for (t = 0; t < 23; t++) printf " [ %d 1 ]", t % 4; print "" }' >"$work/labels"
nnet3-get-egs --online-ivectors=ark:ivectors.ark --online-ivector-period=5 --num-pdfs=4 --num-frames=2 \
  --left-context=8 --right-context=8 ark:feats.ark "ark:$work/labels" "ark:$work/egs"
nnet3-init --srand=1 every.config - | nnet3-train --use-gpu=no - "ark:$work/egs" "$work/raw"

{
  echo '<TransitionModel> <Topology> <TopologyEntry> <ForPhones> 1 </ForPhones> <State> 0 <ForwardPdfClass> 0'
  echo '<SelfLoopPdfClass> 1 <Transition> 0 0.5 <Transition> 1 0.5 </State> <State> 1 </State> </TopologyEntry> </Topology>'
  echo '<Tuples> 1 1 0 0 1 </Tuples> <LogProbs> [ 0 -0.7 -0.7 ] </LogProbs> </TransitionModel>'
  nnet3-copy --binary=false "$work/raw" -
  echo '<LeftContext> 0 <RightContext> 0 <Priors> [ 0.1 0.2 0.3 0.4 ]'
} >every.txt
nnet3-am-copy every.txt every.mdl
nnet3-info every.mdl >info.txt
nnet3-compute --frames-per-chunk=7 --extra-left-context=3 --extra-left-context-initial=0 --use-priors --acoustic-scale=0.5 \
  --online-ivectors=ark:ivectors.ark --online-ivector-period=5 every.mdl ark:feats.ark ark,t:output.txt
