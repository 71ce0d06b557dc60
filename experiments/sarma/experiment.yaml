title: Domain adapted word embeddings for improved sentiment classification (Sarma et al. 2018)
dimensions: [corpus, classifier, table, system]
paired_by: [corpus, classifier]  # the tables are scored on the same texts, so a claim takes their mean fold by fold
baseline: {system: generic, table: &best [glove_cc, minilm, svd]}
page_scale: paper

settings:
  task: classification
  dataset.folds: 10
  dataset.near_duplicates: false  # the recorded folds keep only exact copies together
  dataset.transductive: true  # as in the paper, domain vectors are learnt from all the texts
  +classifier: sum
  # Paths of tables that you have.
  +glove: null
  +glove_cc: null
  +spacy: null  # a spaCy model's folder, to stand in for glove_cc
  +word2vec: null
  +hub: null  # true downloads the GloVe tables that have no path

bundles:
  corpus:
    toy: {dataset: toy, dataset.sentences: 24}
    yelp: {dataset: yelp}
    amazon: {dataset: amazon}
    imdb: {dataset: imdb}
    optimism: {dataset: optimism, dataset.size: "${tweets}", task.positive: optimism}
  classifier:
    sum: {model: mean_vectors, model.pooling: sum, model.balanced: true}
    bilstm: {model: bilstm_max}
  table:
    glove:
      needs: glove
      embeddings: file
      embeddings.path: ${glove}
      otherwise: {needs: hub, embeddings: glove}
    glove_cc:
      needs: glove_cc
      embeddings: file
      embeddings.path: ${glove_cc}
      otherwise:
        needs: spacy
        embeddings: spacy
        embeddings.path: ${spacy}
        otherwise:
          needs: hub
          embeddings: glove
          embeddings.corpus: 840B
          embeddings.dimension: 300
          otherwise:  # with no table at hand, a small download under its own name
            +table: minilm
            embeddings: encoder
            embeddings.encoder: sentence-transformers/all-MiniLM-L6-v2
            embeddings.dimension: 300
    word2vec: {needs: word2vec, embeddings: file, embeddings.path: "${word2vec}"}
    svd: {embeddings: svd, embeddings.dimension: 8}
  system:
    kcca: &kcca {strategy: cca, strategy.landmarks: "${landmarks}"}
    kcca_variance: {<<: *kcca, strategy.alpha: variance}
    kcca_chosen:
      <<: *kcca
      strategy.alpha: &weights [[0.1, 0.25, 0.5]]
      strategy.dimension: &dimensions [[50, 100, 300, 600]]
      strategy.regularization: [[0.01, 1.0]]
    kcca_inductive: {<<: *kcca, dataset.transductive: false}
    kcca_w2v: {<<: *kcca, strategy.domain: word2vec}
    cca: &cca {strategy: cca, strategy.kernel: linear}
    cca_w2v: {<<: *cca, strategy.domain: word2vec}
    concsvd: &svd {strategy: concatenate, strategy.alpha: 0.5, strategy.dimension: [[25, 50, 100, 200, 300]]}
    concsvd_chosen: {strategy: concatenate, strategy.alpha: *weights, strategy.dimension: *dimensions}
    # One table alone, with its dimension chosen as the others' is.
    generic: {<<: *svd, strategy.alpha: 0}
    lsa: {<<: *svd, strategy.alpha: 1}
    w2v: {<<: *svd, strategy.alpha: 1, strategy.domain: word2vec}

scales:
  smoke:
    note: Generated data and vectors learnt from it. These figures mean nothing.
    settings:
      +corpus: toy
      +table: svd
      +landmarks: 20
      dataset.folds: null
    grids:
      - +system: [kcca, kcca_variance, kcca_chosen, kcca_inductive, kcca_w2v, cca, cca_w2v, concsvd, concsvd_chosen,
                  generic, lsa, w2v]
      - {+classifier: bilstm, +system: [kcca, generic], model.hidden_size: 4, trainer.max_epochs: 1}

  quick:
    run_seconds: 30
    note: >-
      One split into 10 folds, labels for 1,000 of the tweets, and kernels of rank 1,000. The BiLSTM has 5 folds,
      32 units each way and at most 4 epochs at a learning rate of 0.01.
    settings:
      +corpus: &corpora [yelp, amazon, imdb, optimism]
      +tweets: 1000
      +landmarks: 1000
    grids:
      - &table1
        +table: [glove, word2vec, glove_cc]
        +system: [kcca, kcca_variance, cca, concsvd, concsvd_chosen, generic]
      - &domain_word2vec {+table: word2vec, +system: [kcca_w2v, cca_w2v]}
      - &domain_alone {+table: glove_cc, +system: [lsa, w2v]}
      - {+corpus: yelp, +table: glove_cc, +system: kcca_inductive}
      - &table2
        +classifier: bilstm
        +table: glove_cc
        +system: [kcca, cca, concsvd, generic]
        dataset.folds: 5
        model.hidden_size: 32
        trainer.learning_rate: 0.01
        trainer.max_epochs: 4
      - &chosen {+table: [glove, word2vec, glove_cc], +system: kcca_chosen}

  paper:
    run_seconds: 45
    note: >-
      One split into 10 folds, 2,500 tweets, and kernels that are exact on the three sets of reviews. The BiLSTM that
      stands in for InferSent has 5 folds, 32 units each way and at most 4 epochs.
    settings:
      +corpus: *corpora
      +hub: true
      +tweets: 2500
      +landmarks: 3200
    grids:
      - *table1
      - *domain_word2vec
      - *domain_alone
      - *chosen
      - {+table: glove_cc, +system: kcca_inductive}
      - *table2

tables:
  - &f1
    title: "Table 1: F1 of the positive class with the largest generic table"
    quantity: positive_f1
    rows: system
    columns: [corpus]
    where:
      classifier: sum
      table: *best
      system: &table1_systems [kcca, kcca_chosen, kcca_inductive, kcca_w2v, cca, cca_w2v, concsvd, concsvd_chosen,
                               generic, lsa, w2v]
  - {<<: *f1, title: "Table 1: F1 with glove", where: {classifier: sum, table: glove, system: *table1_systems}}
  - {<<: *f1, title: "Table 1: F1 with word2vec", where: {classifier: sum, table: word2vec, system: *table1_systems}}
  - {<<: *f1, title: "Table 1: average precision with the largest generic table", quantity: average_precision}
  - {<<: *f1, title: "Table 1: AUC with the largest generic table", quantity: auc}
  - {<<: *f1, title: "Table 2: F1 of the BiLSTM", where: {classifier: bilstm}}
  - {<<: *f1, title: "Table 2: AUC of the BiLSTM", where: {classifier: bilstm}, quantity: auc}
  - &table3 {<<: *f1, title: "Table 3: F1 with α from Theorem 1", rows: table, where: {system: kcca_variance}}
  - {<<: *table3, title: "Table 3: that α, as a mean over folds", quantity: alpha}
  - &dimension {<<: *f1, title: "The chosen dimension, as a mean over folds", quantity: dimension}
  - {<<: *dimension, title: "CCA's chosen regularisation, as a mean over folds", quantity: cca regularization}
  - title: Words whose neighbours kernel CCA moved most, on Yelp
    shows: Words whose neighbours moved most
    where: {corpus: yelp, classifier: sum, table: *best, system: kcca}
