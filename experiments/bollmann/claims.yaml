claims:
  - name: Multi-task learning helps sparse targets
    runs:
      amount: sparse
      system: multitask
      corpus: [german_anselm, german_ridges, english, spanish, hungarian, icelandic, portuguese, slovene_bohoric,
               slovene_gaj, swedish]
    against: {amount: sparse, system: single}
    choose: partner
    above: 0
  - name: Multi-task learning hurts large targets
    runs:
      amount: full
      system: multitask
      corpus: [german_anselm, english, spanish, hungarian, portuguese, slovene_gaj]
    against: {amount: full, system: single}
    below: 0
