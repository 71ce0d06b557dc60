"""Times the gazetteer labeller on generated text: 100,000 names against a million tokens, and a tenth of that."""

import random
import time

from deeplo.resources.gazetteer import Gazetteer, MatchRules


def main() -> None:
    rng = random.Random(0)
    words = ["".join(rng.choices("aeioukmnprst", k=rng.randint(2, 9))) for _ in range(100_000)]
    names = [" ".join(rng.choices(words, k=rng.randint(1, 3))).title() for _ in range(100_000)]
    started = time.process_time()
    gazetteer = Gazetteer({"PER": names[::2], "LOC": names[1::2]}, words[:500], MatchRules())
    print(f"Indexing {len(names):,} names: {time.process_time() - started:.1f} s")
    for tokens in (100_000, 1_000_000):
        drawn = rng.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=tokens)
        text = [word.title() if rng.random() < 0.15 else word for word in drawn]
        sentences = [tuple(text[start : start + 20]) for start in range(0, tokens, 20)]
        started = time.process_time()
        spans = sum(tag[0] == "B" for sentence in sentences for tag in gazetteer.label(sentence) or ())
        print(f"Labelling {tokens:,} tokens: {time.process_time() - started:.1f} s, {spans:,} spans")


if __name__ == "__main__":
    main()
