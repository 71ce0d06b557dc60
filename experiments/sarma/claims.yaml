# Bounds are in macro F1. The paper's figures are mean differences of its F-scores on the three sets of reviews,
# over its three generic tables.
claims:
  - name: Kernel CCA beats generic vectors
    source: Table 1
    paper: 0.0429
    runs: &kcca {classifier: sum, system: kcca}
    against: {classifier: sum, system: generic}
    above: 0
  - name: Kernel CCA beats domain vectors
    source: Table 1
    paper: 0.0706
    runs: *kcca
    against: {classifier: sum, system: lsa}
    above: 0
  - name: Kernel CCA beats concSVD
    source: Table 1
    paper: 0.0208
    runs: *kcca
    against: {classifier: sum, system: concsvd}
    above: 0
  - name: Kernel CCA beats linear CCA
    source: Section 4.5
    paper: 0.0231
    runs: *kcca
    against: {classifier: sum, system: cca}
    above: 0
  - name: The α of Theorem 1 scores within 2 points of one half
    source: Section 4.5
    paper: 0.0025
    runs: {classifier: sum, system: kcca_variance}
    against: *kcca
    above: -0.02
    below: 0.02
  - name: Kernel CCA beats generic vectors under a BiLSTM
    source: Table 2
    paper: 0.0316
    untestable:
      quick: &no_infersent The claim is about the pretrained InferSent. The stand-in is a BiLSTM trained from scratch on each fold.
      paper: *no_infersent
    runs: {classifier: bilstm, system: kcca}
    against: {classifier: bilstm, system: generic}
    above: 0
  - name: With α chosen too, kernel CCA beats generic vectors
    runs: &chosen {classifier: sum, system: kcca_chosen}
    against: {classifier: sum, system: generic}
    above: 0
  - name: With α chosen for both, kernel CCA beats concSVD
    runs: *chosen
    against: {classifier: sum, system: concsvd_chosen}
    above: 0
