# Bounds are in mean reciprocal rank. The paper's two families differ by 0.00 on its large corpus and by 0.03 to 0.05
# on the small one, so 0.01 divides "hardly matters" from "matters".
claims:
  - name: The vector family hardly matters on the large corpus
    runs: {corpus: everyday, system: encoder}
    against: {corpus: everyday, system: glove}
    above: -0.01
    below: 0.01
  - name: On AAC + SMS the encoder's vectors are ahead by over 0.01
    runs: {corpus: aac_sms, system: encoder}
    against: {corpus: aac_sms, system: glove}
    above: 0.01
  - name: Pure sequences are harder
    runs: {corpus: &both [everyday, aac_sms], sequences: pure, system: &fixed [glove, encoder]}
    against: {corpus: *both, sequences: mixed, system: *fixed}
    below: 0
  - name: The small corpus does worse
    runs: {corpus: aac_sms, system: *fixed}
    less_at: {corpus: everyday}
    below: 0
  - name: The LSTM beats the frequency baseline by over 0.05
    runs: &lstm {corpus: *both, sequences: mixed, system: glove}
    against: {corpus: *both, sequences: mixed, system: frequency}
    above: 0.05
  - name: The LSTM beats the n-gram model
    runs: *lstm
    against: {corpus: *both, sequences: mixed, system: ngram}
    above: 0
  - name: GloVe's fixed vectors beat learnt embeddings
    runs: *lstm
    against: {corpus: *both, sequences: mixed, system: learnt}
    above: 0
  - name: Held-out icons reach the top 10 at over five times chance
    runs: {corpus: held_out, system: glove_open}
    quantity: unseen_accuracy_at_10
    above: 0.0092  # chance is 10 in 5,428
