# Vectors have a mean length of 1, and twins start about 1.41 apart. The paper gives one plot and no figures.
claims:
  - name: Twins converge more with β than without
    source: Section 3, Figure 2
    quantity: change in twin distance
    runs: {texts: twins, system: [weak, strong]}
    against: {texts: twins, system: zero}
    below: 0
  - name: A stronger β brings twins closer
    source: Figure 2
    quantity: twin distance
    runs: {texts: twins, system: strong}
    against: {texts: twins, system: weak}
    below: 0
  - name: Twins drift apart at β = 0
    source: Section 3, Figure 2
    untestable:
      quick: &random_start Twins start as far apart as random pairs, and the mean length is fixed, so they have no room to drift.
      paper: *random_start
    quantity: change in twin distance
    runs: {texts: twins, system: zero}
    above: 0
  - name: The curriculum helps at first
    source: Section 3
    untestable: &substituted
      quick: &huddle The curriculum draws all words together, which the paper's distance rewards. The figure here is another metric, the share of nearest twins.
      paper: *huddle
    quantity: twin is nearest in epoch 1
    runs: {texts: twins, system: [weak_curriculum, strong_curriculum]}
    against: {texts: twins, system: [weak, strong]}
    above: 0
  - name: The curriculum does not help in the end
    source: Section 3
    untestable: *substituted
    quantity: twin is nearest
    runs: {texts: twins, system: [weak_curriculum, strong_curriculum]}
    against: {texts: twins, system: [weak, strong]}
    below: 0.01
  - name: β makes more twins nearest neighbours
    quantity: twin is nearest
    runs: {texts: twins, system: [weak, strong]}
    against: {texts: twins, system: zero}
    above: 0
  - name: Synchronous training translates better than Procrustes
    quantity: twin is nearest
    runs: {texts: english_french, system: weak}
    against: {texts: english_french, system: procrustes}
    above: 0
