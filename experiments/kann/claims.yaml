# Bounds are in accuracy. One point is the margin for "no different": about half the gain that the paper reports.
claims:
  - name: Character supervision helps
    runs: {system: [lemmatization, autoencoding, random_strings], examples: 100}
    against: {system: single}
    above: 0
  - name: Autoencoding equals lemmatization
    runs: {system: autoencoding, examples: 100}
    against: {system: lemmatization, examples: 100}
    above: -0.01
    below: 0.01
  - name: Lemmatization beats log frequency
    runs: {system: lemmatization, examples: 100}
    against: {system: log_frequency}
    above: 0
  - name: Autoencoding beats log frequency
    runs: {system: autoencoding, examples: 100}
    against: {system: log_frequency}
    above: 0
  - name: 100 examples suffice
    runs: {system: [lemmatization, autoencoding], examples: 100}
    against: {system: [lemmatization, autoencoding], examples: [1000, 10000]}
    above: -0.01
  - name: 10,000 random strings hurt
    runs: {system: random_strings, examples: 10000}
    against: {system: random_strings, examples: 100}
    below: 0
  - name: The CRF still wins
    runs: {system: crf}
    against: {system: [lemmatization, autoencoding, random_strings], examples: 100}
    above: 0
