title: Low-rank passthrough neural networks (Miceli Barone 2018)
# Claims compare the runs whose role is core: with and without the diagonal, and a dense layer of equal parameters.
dimensions: [problem, length, dataset.language, system, state, rank, dropout, role]
paired_by: [problem, length, dataset.language]
baseline: {system: gru, role: core}

settings:
  +role: core
  model.hidden_size: ${state}

bundles:
  problem:
    fixed_copying: &copying
      task: copying
      dataset: copying
      trainer.gradient_clip_val: 1
      trainer.skip_nan_steps: true
      trainer.rmsprop_epsilon: 0.0001  # the paper adds its square under the root
    variable_length: {<<: *copying, dataset.variable: length}
    variable_lag: {<<: *copying, dataset.variable: lag}
    addition: &clipped {task: addition, dataset: addition, trainer.gradient_clip_val: 1, trainer.gradient_clip_algorithm: value}
    mnist: {<<: *clipped, task: classification, task.primary: accuracy, dataset: mnist, model: rnn}
    ptb:
      task: language_modelling
      task.by: character
      dataset: ptb
      model: lstm
      model.dropout: 0
      model.recurrence.dropout: ${dropout}
      trainer.gradient_clip_val: 1
    pos: {task: pos, dataset: ud, dataset.size: 478, dataset.sample: first, model: char_bilstm}
  system:
    gru: &gru {model.recurrence.cell: gru, model.recurrence.carry_bias: "${carry}"}
    lrd: &lrd {<<: *gru, model.recurrence.rank: "${rank}"}
    lr: &lr {<<: *lrd, model.recurrence.diagonal: false}
    lrd_tied: {<<: *lrd, model.recurrence.tied: true}
    lr_tied: {<<: *lr, model.recurrence.tied: true}
    lrd_normalised: &normalised {<<: *lrd, model.recurrence.weight_norm: true, model.recurrence.max_norm: 10, trainer.skip_nan_steps: false}
    lrd_normalised_fast: {<<: *normalised, trainer.learning_rate: 0.003}
    unitary: {model.recurrence.cell: unitary}
    lstm: {}
    lrd_lstm: {model.recurrence.rank: "${rank}"}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      +state: 4
      +rank: 1
      +carry: 1
      +dropout: 0.1
      dataset.sequences: 10
      dataset.lag: 2
      dataset.symbols: 2
      dataset.steps: 4
      dataset.sentences: 8
      model.char_size: 4
      trainer.max_epochs: 1
    grids:
      - {+problem: fixed_copying, +system: [lr, lrd, lrd_normalised, lrd_normalised_fast, unitary]}
      - {+problem: variable_lag, +system: [lrd_normalised, unitary]}
      - {+problem: addition, +system: [lr, lrd]}
      - {+problem: mnist, +system: [gru, lr, lrd], dataset: toy}
      - {+problem: ptb, +system: [gru, lr_tied, lrd_tied, lstm, lrd_lstm], dataset: toy}
      - {+problem: pos, +system: [lstm, lrd_lstm], dataset: toy, dataset.size: 20}

  quick:
    run_seconds: 100
    note: >-
      Three runs have the paper's size. All others have shorter sequences, smaller states, far fewer updates and a
      higher learning rate, and MNIST and the Penn Treebank are stand-ins.
    settings:
      seed: [1, 2, 3]
    grids:
      - &paper_copying
        +problem: variable_length
        +length: paper
        +system: lrd_normalised
        +state: 128
        +rank: 50
        +carry: 4
        seed: 1
        dataset.dev_size: 500
        trainer.limit_train_batches: 1000
        trainer.min_epochs: 30
        trainer.max_epochs: 30
      - {<<: *paper_copying, +system: lrd_normalised_fast}
      - <<: *paper_copying
        +problem: addition
        +system: lrd
        +rank: 24
        trainer.limit_train_batches: 500
        trainer.min_epochs: 29
        trainer.max_epochs: 29
      - &short_copying
        +problem: [fixed_copying, variable_lag]
        +length: short
        +system: [lrd, lrd_normalised, unitary]
        +state: 48
        +rank: 16
        +carry: 1
        dataset.lag: 15
        dataset.symbols: 3
        dataset.sequences: 4000
        dataset.dev_size: 200
        trainer.learning_rate: 0.005
        trainer.max_epochs: 5
      - {<<: *short_copying, +problem: fixed_copying, +system: lr}
      - +problem: addition
        +length: short
        +system: [lr, lrd]
        +state: 32
        +rank: 6
        +carry: 2
        dataset.steps: 40
        dataset.sequences: 4000
        trainer.learning_rate: 0.005
        trainer.max_epochs: 5
      - &short_mnist
        +problem: mnist
        +length: short
        +system: [lr, lrd]
        +state: 64
        +rank: 12
        +carry: 2
        dataset.side: 7
        trainer.learning_rate: 0.005
        trainer.max_epochs: 6
      - {<<: *short_mnist, +system: gru, +state: 42, +rank: full}
      - {<<: *short_mnist, +role: extra, seed: 1, +system: gru, +rank: full}
      - {<<: *short_mnist, +role: extra, seed: 1, +system: lr, +state: 256, +rank: 2}
      - {<<: *short_mnist, +role: extra, seed: 1, +system: lrd, +state: [32, 128]}
      - &short_ptb
        +problem: ptb
        +length: short
        +system: gru
        +state: 96
        +rank: full
        +carry: 0
        +dropout: 0.1
        model.embedding_size: 16
        trainer.batch_size: 8
        trainer.learning_rate: 0.01
        trainer.max_epochs: 2
      - {<<: *short_ptb, +system: [lr_tied, lrd_tied], +state: 290, +rank: 6}
      - {<<: *short_ptb, +system: lstm, +state: 84}
      - {<<: *short_ptb, +system: lrd_lstm, +state: 136, +rank: 20}
      - {<<: *short_ptb, +role: extra, seed: 1, +system: [lrd, lrd_tied], +rank: 6}
      - &tagger {+problem: pos, dataset.language: irish, dataset.dev_size: 500, +system: lstm, +state: 100, +rank: full}
      - {<<: *tagger, +system: lrd_lstm, +rank: 8}

  paper:
    run_seconds: 30000
    note: The paper's sizes. Every system gets 40,000 updates in copying; MNIST and the Treebank stop on dev.
    settings:
      +length: paper
      +state: 128
      +rank: full
      +carry: 4
      dataset.stand_in: false
      seed: [1, 2, 3]
    grids:
      - &fixed
        +problem: fixed_copying
        +system: [lr, lrd, lrd_normalised]
        +rank: 50
        dataset.lag: 500
        trainer.limit_train_batches: 1000
        trainer.min_epochs: 40
        trainer.max_epochs: 40
      - &variable {<<: *fixed, +problem: [variable_length, variable_lag], +system: [lrd, lrd_normalised], dataset.lag: 100}
      - {<<: *fixed, +system: gru, +rank: full, +role: extra}
      - {<<: *fixed, +system: unitary, +state: 1442, +rank: full}
      - {<<: *variable, +system: unitary, +state: 1442, +rank: full}
      - {+problem: addition, +system: [lr, lrd], +rank: 24, trainer.limit_train_batches: 500, trainer.min_epochs: 29, trainer.max_epochs: 29}
      - &mnist {+problem: mnist, +system: [lr, lrd], +rank: 24, +carry: 5, trainer.learning_rate: 0.0005, trainer.max_epochs: 400, trainer.patience: 40}
      - {<<: *mnist, +system: gru, +state: 81, +rank: full}
      - {<<: *mnist, +role: extra, +system: gru, +rank: full}
      - {<<: *mnist, +role: extra, +system: lr, +state: 512, +rank: 4}
      - {<<: *mnist, +role: extra, +system: lrd, +state: [64, 256]}
      - &ptb {+problem: ptb, +system: gru, +state: 1000, +carry: 0, +dropout: 0.1, model.embedding_size: 51, trainer.learning_rate: 0.001, trainer.patience: 5}
      - {<<: *ptb, +system: [lr_tied, lrd_tied], +state: 6985, +rank: 64}
      - {<<: *ptb, +system: lstm, trainer.learning_rate: 0.0002}
      - {<<: *ptb, +system: lrd_lstm, +state: 1740, +rank: 300, trainer.learning_rate: 0.0002}
      - {<<: *ptb, +role: extra, +dropout: 0}
      - {<<: *ptb, +role: extra, +state: 3298}
      - {<<: *ptb, +role: extra, +system: [lrd, lrd_tied], +rank: 64, +dropout: 0}
      - {<<: *ptb, +role: extra, +system: lrd, +state: 3298, +rank: 128, +dropout: [0, 0.1]}
      - {<<: *ptb, +role: extra, +system: [lrd, lrd_tied], +state: 5459, +rank: 64}
      - {<<: *ptb, +role: extra, +system: lrd_tied, +state: 4480, +rank: 128}
      - &taggers {+problem: pos, dataset.language: [estonian, hungarian, irish, latin, latvian, lithuanian, turkish, ukrainian], +system: lstm, +state: 100}
      - {<<: *taggers, +system: lrd_lstm, +rank: 8}

tables:
  - title: Copying and addition at the paper's size
    rows: quantity
    quantities: [parameters, recurrent parameters, score, copied_accuracy]
    columns: [problem, system]
    where: {length: paper, problem: [fixed_copying, variable_length, variable_lag, addition]}
    transposed: true
  - title: Cross-entropy in copying
    rows: system
    columns: [length, problem]
    where: &copied {problem: [fixed_copying, variable_length, variable_lag]}
  - {title: Share of the symbols copied, quantity: copied_accuracy, rows: system, columns: [length, problem], where: *copied}
  - &curves
    title: "Figure 2: cross-entropy on dev in copying at a fixed lag"
    rows: step
    quantity: stop/main
    columns: [length, system]
    where: {problem: fixed_copying}
    plot: linear
  - {<<: *curves, title: "Figure 2: the same at a variable length", where: {problem: variable_length}}
  - {<<: *curves, title: "Figure 2: the same at a variable lag", where: {problem: variable_lag}}
  - {<<: *curves, title: "Figure 2: squared error on dev in addition", where: {problem: addition}}
  - {<<: *curves, title: "Figure 2: accuracy on dev on permuted MNIST", columns: [system, state], where: {problem: mnist}}
  - &sizes
    title: "Table 1: accuracy on permuted MNIST"
    rows: quantity
    quantities: [parameters, score]
    columns: [system, state, rank]
    where: {problem: mnist}
    transposed: true
    plot: log
  - {<<: *sizes, title: "Table 2: perplexity for each character of the Penn Treebank", columns: [system, state, rank, dropout], where: {problem: ptb}}
  - {<<: *sizes, title: Size and accuracy of the 478-token tagger, columns: [system, rank], where: {problem: pos}, plot: null}
