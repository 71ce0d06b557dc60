# Scores are errors, and so better below 0, except on MNIST and in tagging. A point of accuracy is "no different".
claims:
  - name: The diagonal does not hurt in addition
    source: Section 3.2
    paper: 0.0
    runs: {problem: addition, system: lrd}
    against: {problem: addition, system: lr}
    below: 0.008  # a twentieth of the error of guessing
  - name: The diagonal helps in copying
    source: Section 3.1
    untestable: &few_updates
      quick: The claim is about 30,000 updates or more on long sequences. These runs make 1,000 on short ones.
    runs: {problem: fixed_copying, system: lrd}
    against: {problem: fixed_copying, system: lr}
    below: 0
  - name: Weight normalisation speeds convergence  # the error after equally many updates
    source: Section 3.1
    untestable: *few_updates
    runs: {problem: &copying [fixed_copying, variable_length, variable_lag], system: lrd_normalised}
    against: {problem: *copying, system: lrd}
    below: 0
  - name: The GRU beats the unitary RNN at a variable lag
    source: Section 3.1
    untestable:
      quick: The paper matches their parameters. Here the unitary RNN has a sixth as many, and both make 1,000 updates.
    runs: {problem: variable_lag, system: lrd_normalised}
    against: {problem: variable_lag, system: unitary}
    below: 0
  - name: The diagonal does not hurt on MNIST
    source: Table 1
    paper: 0.017
    untestable: &small_digits
      quick: The digits have 49 pixels and not 784, and training makes 2,100 updates where the paper has hundreds of thousands.
    runs: {problem: mnist, system: lrd, role: core}
    against: {problem: mnist, system: lr, role: core}
    above: -0.01
  - name: The diagonal helps in language modelling
    source: Table 2
    paper: -7.12
    untestable: &two_epochs
      quick: The language models train for two epochs, with at most a tenth of the paper's state.
    runs: {problem: ptb, system: lrd_tied, role: core}
    against: {problem: ptb, system: lr_tied, role: core}
    below: 0
  - name: It beats a dense GRU of equal parameters in language modelling
    source: Table 2
    paper: -0.16
    untestable: *two_epochs
    runs: {problem: ptb, system: lrd_tied, role: core}
    against: {problem: ptb, system: gru, role: core}
    below: 0
  - name: It beats a dense LSTM of equal parameters in language modelling
    source: Table 2
    paper: -0.06
    untestable: *two_epochs
    runs: {problem: ptb, system: lrd_lstm}
    against: {problem: ptb, system: lstm}
    below: 0
  - name: It beats a dense GRU of equal parameters on MNIST
    untestable: *small_digits
    runs: {problem: mnist, system: lrd, role: core}
    against: {problem: mnist, system: gru, role: core}
    above: 0
  - name: The unitary RNN copies at a fixed lag
    runs: {problem: fixed_copying, system: unitary}
    quantity: copied_accuracy
    above: 0.5
  - name: The 478-token tagger loses no accuracy at low rank
    runs: {problem: pos, system: lrd_lstm}
    against: {problem: pos, system: lstm}
    above: -0.01
