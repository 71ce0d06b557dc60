# Scores are errors, and so better below 0, except on MNIST and in tagging. A point of accuracy is "no different".
claims:
  - name: The diagonal helps in copying
    runs: {problem: fixed_copying, system: lrd}
    against: {problem: fixed_copying, system: lr}
    below: 0
  - name: The diagonal does not hurt in addition
    runs: {problem: addition, system: lrd}
    against: {problem: addition, system: lr}
    below: 0.008  # a twentieth of the error of guessing
  - name: The diagonal does not hurt on MNIST
    runs: {problem: mnist, system: lrd, role: core}
    against: {problem: mnist, system: lr, role: core}
    above: -0.01
  - name: The diagonal helps in language modelling
    runs: {problem: ptb, system: lrd_tied, role: core}
    against: {problem: ptb, system: lr_tied, role: core}
    below: 0
  - name: It beats a dense GRU of equal parameters on MNIST
    runs: {problem: mnist, system: lrd, role: core}
    against: {problem: mnist, system: gru, role: core}
    above: 0
  - name: It beats a dense GRU of equal parameters in language modelling
    runs: {problem: ptb, system: lrd_tied, role: core}
    against: {problem: ptb, system: gru, role: core}
    below: 0
  - name: It beats a dense LSTM of equal parameters in language modelling
    runs: {problem: ptb, system: lrd_lstm}
    against: {problem: ptb, system: lstm}
    below: 0
  - name: Weight normalisation speeds convergence  # the error after equally many updates, too few to converge
    runs: {problem: &copying [fixed_copying, variable_length, variable_lag], system: lrd_normalised}
    against: {problem: *copying, system: lrd}
    below: 0
  - name: The unitary RNN copies at a fixed lag
    runs: {problem: fixed_copying, system: unitary}
    quantity: copied_accuracy
    above: 0.5
  - name: The unitary RNN fails at a variable lag
    runs: {problem: variable_lag, system: unitary}
    quantity: copied_accuracy
    below: 0.5
  - name: The GRU copies at a variable lag
    runs: {problem: variable_lag, system: lrd_normalised}
    quantity: copied_accuracy
    above: 0.5
  - name: The GRU beats the unitary RNN at a variable lag
    runs: {problem: variable_lag, system: lrd_normalised}
    against: {problem: variable_lag, system: unitary}
    below: 0
  - name: The 478-token tagger loses no accuracy at low rank
    runs: {problem: pos, system: lrd_lstm}
    against: {problem: pos, system: lstm}
    above: -0.01
