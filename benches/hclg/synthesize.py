"""Print seeded stand-ins for speech data, in Kaldi's text formats.

statistics WORKLOAD   tree statistics for the triphones of the lexicon
sentences WORKLOAD    word ids of random walks along the bigrams of the language model
likelihoods PDFS      noisy log-likelihoods that favour the pdf sequences on standard input
"""

import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

DIMENSIONS, HMM_STATES = 4, 3
SENTENCES, SENTENCE_WORDS = 20, 8
# Small enough that wrong words compete, so that the graph's weights help to choose.
MARGIN = 4.0


def rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines()]


def statistics(workload: Path) -> None:
    ids = {name: int(key) for name, key in rows(workload / "phones.txt")}
    counts: Counter[tuple[int, int, int]] = Counter()
    for _, *names in rows(workload / "lexicon.txt"):
        phones = [0, *(ids[name] for name in ["SIL", *names, "SIL"]), 0]
        counts.update(zip(phones, phones[1:], phones[2:], strict=False))
    sounds = [[random.gauss(0, 1) for _ in range(DIMENSIONS)] for _ in ids]

    print("BTS", HMM_STATES * len(counts))
    for (left, centre, right), count in counts.items():
        frames = 10 * count
        for state in range(HMM_STATES):
            # A phone begins like its left neighbour and ends like its right, so the tree asks both.
            late = (state + 0.5) / HMM_STATES
            means = [
                (1 - late) * before + 2 * own + late * after + state
                for before, own, after in zip(
                    sounds[left], sounds[centre], sounds[right], strict=True
                )
            ]
            print(f"EV 4 -1 {state} 0 {left} 1 {centre} 2 {right} T GCL {frames} 0.01 [")
            print(*(frames * mean for mean in means))
            print(*(frames * (mean * mean + 0.1) for mean in means), "]")


def sentences(workload: Path) -> None:
    ids = dict(rows(workload / "words.txt"))
    followers = defaultdict(list)
    lines = rows(workload / "lm.arpa")
    for row in lines[lines.index(["\\2-grams:"]) + 1 : lines.index(["\\3-grams:"])]:
        if row and row[2] != "</s>":
            followers[row[1]].append(row[2])
    vocabulary = [word for word in ids if word[0] not in "#<"]
    for number in range(SENTENCES):
        words = ["<s>"]
        for _ in range(SENTENCE_WORDS):
            # Some words are drawn from the whole vocabulary, to take the back-off arcs too.
            choices = followers[words[-1]] if random.random() < 0.75 else []
            words.append(random.choice(choices or vocabulary))
        print(f"u{number:02}", *(ids[word] for word in words[1:]))


def likelihoods(pdfs: int) -> None:
    noise = [f"{random.gauss(-MARGIN, 1):.3f}" for _ in range(1000)]
    for key, *spoken in map(str.split, sys.stdin):
        print(key, "[")
        for pdf in spoken:
            frame = random.choices(noise, k=pdfs)
            frame[int(pdf)] = f"{random.gauss(0, 1):.3f}"
            print(" ".join(frame))
        print("]")


def main() -> None:
    random.seed(1)
    match sys.argv[1:]:
        case ["statistics", workload]:
            statistics(Path(workload))
        case ["sentences", workload]:
            sentences(Path(workload))
        case ["likelihoods", pdfs]:
            likelihoods(int(pdfs))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
