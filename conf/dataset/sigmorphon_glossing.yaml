# Interlinear texts in five languages, from the SIGMORPHON 2023 shared task (CC BY-NC 4.0)
defaults:
  - files

_target_: deeplo.corpora.glossing.sigmorphon_glossing.SigmorphonGlossing
language: ${default:}  # git (Gitksan), lez (Lezgi), ntu (Natügu), nyb (Nyangbo) or ddo (Tsez)
track: ${default:}  # with morphemes; closed has only words and translations
