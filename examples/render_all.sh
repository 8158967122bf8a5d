#!/bin/sh
# Batch, stochastic and minibatch descent on iris, alone and together. Further options go to each command.
set -e
for optimiser in gd sgd msgd; do
  gdanim render "$optimiser" --out "out/$optimiser.mp4" "$@"
done
gdanim compare gd sgd msgd --out out/compare.mp4 "$@"
