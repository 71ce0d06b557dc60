# svd of the raw text alone
_target_: raw_vectors.RawSvd
