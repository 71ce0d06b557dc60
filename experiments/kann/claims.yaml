# Bounds are in accuracy. One point is the margin for "no different": about half the gain that the paper reports.
# The paper's accuracies are for the languages of scale=quick, and its distance is for all 34.
claims:
  - name: Character supervision helps
    source: Abstract, Table 1
    paper: 0.0109
    runs: &supervised {system: [lemmatization, autoencoding, random_strings], examples: 100}
    against: {system: single}
    above: 0
  - name: Autoencoding equals lemmatization
    source: Section 5
    paper: 0.0029
    runs: {system: autoencoding, examples: 100}
    against: {system: lemmatization, examples: 100}
    above: -0.01
    below: 0.01
  - name: 100 examples suffice
    source: Section 5
    paper: 0.0042
    runs: {system: [lemmatization, autoencoding], examples: 100}
    against: {system: [lemmatization, autoencoding], examples: [1000, 10000]}
    above: -0.01
  - name: 10,000 random strings hurt
    source: Section 5
    paper: -0.0281
    runs: {system: random_strings, examples: 10000}
    against: {system: random_strings, examples: 100}
    below: 0
  - name: The CRF still wins
    source: Section 5
    paper: 0.0328
    runs: {system: crf}
    against: *supervised
    above: 0
  - name: Character supervision pushes characters apart
    source: Table 3
    paper: 0.0403
    quantity: mean character distance
    runs: *supervised
    against: {system: single}
    above: 0
  - name: deeplo's default dropout and embeddings beat the paper's
    runs: {system: single_default}
    against: {system: single}
    above: 0
