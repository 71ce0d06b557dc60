claims:
  - name: Kernel CCA beats generic vectors
    runs: &kcca {classifier: sum, system: kcca}
    against: {classifier: sum, system: generic}
    above: 0
  - name: Kernel CCA beats domain vectors
    runs: *kcca
    against: {classifier: sum, system: lsa}
    above: 0
  - name: Kernel CCA beats concatenated vectors
    runs: *kcca
    against: {classifier: sum, system: concat}
    above: 0
  - name: Kernel CCA beats concatenated vectors reduced by SVD
    runs: *kcca
    against: {classifier: sum, system: concsvd}
    above: 0
  - name: With α chosen too, kernel CCA beats generic vectors
    runs: &chosen {classifier: sum, system: kcca_chosen}
    against: {classifier: sum, system: generic}
    above: 0
  - name: With α chosen too, kernel CCA beats concatenated vectors
    runs: *chosen
    against: {classifier: sum, system: concat}
    above: 0
  - name: Kernel CCA beats linear CCA
    runs: *kcca
    against: {classifier: sum, system: cca}
    above: 0
  - name: Kernel CCA beats generic vectors under a BiLSTM
    runs: {classifier: bilstm, system: kcca}
    against: {classifier: bilstm, system: generic}
    above: 0
  - name: Kernel CCA beats generic vectors by the paper's mean margin, 5 points
    runs: *kcca
    against: {classifier: sum, system: generic}
    above: 0.05
  - name: The α of Theorem 1 scores within 2 points of one half
    runs: {classifier: sum, system: kcca_variance}
    against: *kcca
    above: -0.02
    below: 0.02
