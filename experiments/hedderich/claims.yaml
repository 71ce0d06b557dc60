# Bounds are in F1. "Scarce" is 407 and 2,036 clean tokens. The paper gives most of its scores only as plots.
claims:
  - name: With scarce clean data, the noise layer beats clean-only by ten points
    source: Section 6.1
    paper: 0.1
    runs: &scarce {corpus: conll, clean: [407, 2036], system: noise_layer, factor: 1}
    against: {system: clean_only}
    above: 0.1
  - name: With scarce clean data, the noise layer beats mixing by ten points
    source: Section 6.1
    paper: 0.1
    runs: *scarce
    against: {system: mixing}
    above: 0.1
  - name: With scarce clean data, the noise layer beats the cleaning network
    source: Section 6.1
    runs: *scarce
    against: {system: cleaning}
    above: 0
  - name: The start from the confusion matters
    source: Section 6.1
    runs: *scarce
    against: {system: identity_start}
    above: 0
  - name: At 407 clean tokens, mixing is worse than clean-only
    source: Section 6.1
    runs: {corpus: conll, clean: 407, system: mixing}
    against: {system: clean_only}
    below: 0
  - name: The gain over clean-only shrinks from 407 to 20,362 clean tokens
    source: Section 6.1
    runs: {corpus: conll, clean: 407, system: noise_layer, factor: 1}
    against: {corpus: conll, clean: 407, system: clean_only}
    less_at: {clean: 20362}
    above: 0
  - name: At 20,362 clean tokens, the noise layer still beats clean-only
    source: Section 6.1
    runs: {corpus: conll, clean: 20362, system: noise_layer, factor: 1}
    against: {system: clean_only}
    above: 0
  - name: "Too much noisy data hurts: a factor of 30 or more against 5"
    source: Section 6.2
    runs: {corpus: conll, clean: 2036, system: noise_layer, factor: [30, 50]}
    against: {system: noise_layer, factor: 5}
    below: 0
  - name: On the open corpora too, the noise layer beats clean-only
    runs: {corpus: [hausa, yoruba, wikigold], clean: 1018, system: noise_layer, factor: 1}
    against: {system: clean_only}
    above: 0
  - name: On Hausa, the cheap recipe that is best on dev passes 0.62
    runs: {corpus: hausa, clean: 1000}
    choose: system
    above: 0.62
  - name: On Yorùbá, the cheap recipe that is best on dev passes 0.45
    runs: {corpus: yoruba, clean: 1000}
    choose: system
    above: 0.45
