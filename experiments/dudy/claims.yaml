# Bounds are in mean reciprocal rank. The paper's two families differ by 0.00 on its large corpus and by 0.03 to 0.05
# on the small one, so 0.01 divides "hardly matters" from "matters". Two claims have no figure of the paper, because
# theirs would rest on the reciprocal rank of its Table 1, which is impossible.
claims:
  - name: Pure sequences are harder
    source: Tables 1 to 4
    runs: {corpus: &both [everyday, aac_sms], sequences: pure, system: &fixed [glove, encoder]}
    against: {corpus: *both, sequences: mixed, system: *fixed}
    below: 0
  - name: The vector family hardly matters on the large corpus
    source: Tables 1 and 2
    paper: 0.0
    untestable: &no_context2vec
      quick: &reason A subword table stands in for context2vec, the family that the claim is about.
      paper: *reason
    runs: {corpus: everyday, system: encoder}
    against: {corpus: everyday, system: glove}
    above: -0.01
    below: 0.01
  - name: On AAC + SMS the encoder's vectors are ahead by over 0.01
    source: Tables 3 and 4
    paper: 0.04
    untestable: *no_context2vec
    runs: {corpus: aac_sms, system: encoder}
    against: {corpus: aac_sms, system: glove}
    above: 0.01
  - name: The small corpus does worse
    source: Section 4
    untestable:
      quick: Our large corpus is 2.5 times the small one, and the paper's is 250 times.
    runs: {corpus: aac_sms, system: *fixed}
    less_at: {corpus: everyday}
    below: 0
  - name: The LSTM beats the frequency baseline by over 0.05
    runs: &lstm {corpus: *both, sequences: mixed, system: glove}
    against: {corpus: *both, sequences: mixed, system: frequency}
    above: 0.05
  - name: The LSTM beats the n-gram model
    untestable: &few_epochs
      quick: The networks have 64 units and train for three or four epochs, so they have not converged.
    runs: *lstm
    against: {corpus: *both, sequences: mixed, system: ngram}
    above: 0
  - name: GloVe's fixed vectors beat learnt embeddings
    untestable: *few_epochs
    runs: *lstm
    against: {corpus: *both, sequences: mixed, system: learnt}
    above: 0
  - name: Held-out icons reach the top 10 at over five times chance
    runs: {corpus: held_out, system: glove_open}
    quantity: unseen_accuracy_at_10
    above: 0.0092  # chance is 10 in 5,428
