# Vectors have a mean length of 1, and twins start about 1.41 apart.
claims:
  - name: Twins drift apart at β = 0
    quantity: change in twin distance
    runs: {texts: twins, system: zero}
    above: 0
  - name: With few pivots, twins drift apart at β = 0
    quantity: change in twin distance
    runs: {texts: few_pivots, system: zero}
    above: 0
  - name: Twins converge above β = 0
    quantity: change in twin distance
    runs: {texts: twins, system: [weak, strong]}
    below: 0
  - name: A stronger β brings twins closer
    quantity: twin distance
    runs: {texts: twins, system: strong}
    against: {texts: twins, system: weak}
    below: 0
  - name: β makes more twins nearest neighbours
    quantity: twin is nearest
    runs: {texts: twins, system: [weak, strong]}
    against: {texts: twins, system: zero}
    above: 0
  # Under the curriculum all words huddle at first, so distance would flatter it.
  - name: The curriculum helps at first
    quantity: twin is nearest in epoch 1
    runs: {texts: twins, system: [weak_curriculum, strong_curriculum]}
    against: {texts: twins, system: [weak, strong]}
    above: 0
  - name: The curriculum does not help in the end
    quantity: twin is nearest
    runs: {texts: twins, system: [weak_curriculum, strong_curriculum]}
    against: {texts: twins, system: [weak, strong]}
    below: 0.01
  - name: Synchronous training translates better than Procrustes
    quantity: twin is nearest
    runs: {texts: english_french, system: weak}
    against: {texts: english_french, system: procrustes}
    above: 0
