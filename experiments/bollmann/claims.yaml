# Bounds are in accuracy. The paper's first figure is Table 3's mean over the three sparse targets of scale=quick,
# and its second is Figure 1's over its large targets.
claims:
  - name: Multi-task learning helps sparse targets
    source: Table 3
    paper: 0.0379
    runs:
      amount: sparse
      system: multitask
      corpus: [german_anselm, german_ridges, english, spanish, hungarian, icelandic, portuguese, slovene_bohoric,
               slovene_gaj, swedish]
    against: {amount: sparse, system: single}
    choose: partner
    above: 0
  - name: Multi-task learning hurts large targets
    source: Figure 1
    paper: -0.007
    untestable:
      quick: The large target trains for three epochs, and is still behind look-up.
    runs:
      amount: full
      system: multitask
      corpus: [german_anselm, english, spanish, hungarian, portuguese, slovene_gaj]
    against: {amount: full, system: single}
    below: 0
