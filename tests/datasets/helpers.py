"""Data and helper functions for the tests of reading."""

import random

WORDS = ["talo", "pöytä", "kylä", "meri", "koulu", "isä", "kukka", "sydän", "veli", "tyttö", "katu", "nimi"]
COUNTS = dict(zip(WORDS, [1234, 202, 97, 55, 40, 31, 18, 12, 7, 3, 2, 1], strict=True))


def get_tiers(corpus):
    """Return each analysed word's vowels, separated by spaces."""
    tier_texts = [" ".join(corpus.names[vowel] for vowel in pattern) for pattern in corpus.patterns]
    return {
        word: tier_texts[pattern] for word, pattern in zip(corpus.words, corpus.word_patterns, strict=True)
    }


def get_counts(corpus):
    """Return the token count of each word that was read, analysed or not."""
    return dict(zip(corpus.lexicon.words, corpus.lexicon.counts.tolist(), strict=True))


def get_skipped(corpus):
    """Return the reason, text and line of each skipped entry."""
    return [(entry.reason, entry.text, entry.line) for entry in corpus.lexicon.skipped]


def get_features(corpus):
    """Return each vowel's features by name."""
    return {vowel.name: vowel.features for vowel in corpus.vowels}


def format_table(header="word,count", row="{word},{count}"):
    """Return `COUNTS` as a table, with `row` as the format string of each line."""
    rows = [row.format(word=word, count=count, n=n) for n, (word, count) in enumerate(COUNTS.items(), 1)]
    return "\n".join([header, *rows] if header else rows) + "\n"


def generate_words(first_class, second_class, word_count=200, consonants="p t k m n l s r", separator=""):
    """Return distinct words that each take their vowels from one of two classes."""
    rng, words = random.Random(0), {}
    while len(words) < word_count:
        vowels = rng.choice([first_class, second_class]).split()
        segments = [
            rng.choice(choices) for _ in range(rng.randint(2, 4)) for choices in (consonants.split(), vowels)
        ]
        words[separator.join(segments)] = None
    return list(words)
