"""The values published in Knowles (2012), "Vowel Harmony: Statistical Methods for Linguistic Analysis"."""

HARMONIC = ["Finnish", "Tuvan", "Turkish", "Swahili"]
NOT_HARMONIC = ["Japanese", "Indonesian"]

# Table 16: the classes that it tests, and the harmony index by tokens and by types.
CLASSES = {
    "Finnish": "äöy/ie/aou",
    "Tuvan": "иеүө/-/ыауо",
    "Turkish": "ieüö/-/ıauo",
    "Swahili": "iu/a/oe",
    "Japanese": "iu/a/oe",
    "Indonesian": "iu/a/oe",
}
HARMONY_INDEX = {
    "Finnish": (29.62, 36.24),
    "Tuvan": (56.62, 59.39),
    "Turkish": (30.92, 30.89),
    "Swahili": (20.81, 23.29),
    "Japanese": (5.92, 5.67),
    "Indonesian": (2.68, 2.18),
}

# Tables 18 and 19. The columns: tokens against types, without and with monosyllables; then with against
# without monosyllables, by tokens and by types.
MIXTURE_COSINES = {
    "Finnish": (0.99512, 0.99604, 0.99583, 0.99897),
    "Tuvan": (0.99493, 0.99346, 0.99432, 0.99797),
    "Turkish": (0.99985, 0.99999, 0.99322, 0.99252),
    "Swahili": (0.99933, 0.99823, 0.99676, 0.99878),
    "Japanese": (0.99741, 0.94707, 0.91973, 0.99404),
    "Indonesian": (0.99697, 0.98479, 0.98753, 0.99354),
}
UNIGRAM_COSINES = {
    "Finnish": (0.99369, 0.99580, 0.99513, 0.99857),
    "Tuvan": (0.99016, 0.99248, 0.99322, 0.99865),
    "Turkish": (1.0, 1.0, 0.99859, 0.99861),
    "Swahili": (0.99952, 0.99931, 0.99761, 0.99865),
    "Japanese": (0.99849, 0.98712, 0.99007, 0.99981),
    "Indonesian": (0.99843, 0.99971, 0.99045, 0.99714),
}

# Table 29, with the vowels spelled as in the built-in spellings: classes 0 and 1 by tokens, then by types.
# Its columns for corpora with monosyllables repeat these, and Table 17 is its Finnish tokens, rounded.
EMISSIONS = {
    "Finnish": {
        "ä": (0.004, 0.359, 0.355, 0.003),
        "e": (0.162, 0.278, 0.246, 0.167),
        "i": (0.217, 0.257, 0.227, 0.208),
        "y": (0.002, 0.077, 0.122, 0.002),
        "ö": (0.000, 0.025, 0.033, 0.001),
        "a": (0.322, 0.002, 0.009, 0.352),
        "u": (0.147, 0.001, 0.004, 0.143),
        "o": (0.146, 0.001, 0.004, 0.123),
    },
    "Indonesian": {
        "a": (0.424, 0.406, 0.416, 0.441),
        "e": (0.219, 0.232, 0.246, 0.224),
        "i": (0.057, 0.192, 0.071, 0.178),
        "u": (0.014, 0.171, 0.017, 0.158),
        "o": (0.286, 0.000, 0.250, 0.000),
    },
    "Japanese": {
        "a": (0.231, 0.415, 0.393, 0.236),
        "i": (0.219, 0.266, 0.240, 0.202),
        "e": (0.153, 0.183, 0.198, 0.158),
        "u": (0.192, 0.134, 0.168, 0.193),
        "o": (0.205, 0.002, 0.000, 0.210),
    },
    "Swahili": {
        "a": (0.457, 0.362, 0.462, 0.345),
        "e": (0.007, 0.332, 0.006, 0.326),
        "o": (0.001, 0.238, 0.000, 0.241),
        "u": (0.197, 0.040, 0.180, 0.048),
        "i": (0.338, 0.028, 0.352, 0.040),
    },
    "Turkish": {
        "a": (0.249, 0.474, 0.472, 0.251),
        "ı": (0.004, 0.228, 0.229, 0.004),
        "u": (0.040, 0.118, 0.124, 0.038),
        "o": (0.050, 0.077, 0.077, 0.050),
        "i": (0.250, 0.053, 0.044, 0.253),
        "e": (0.306, 0.042, 0.046, 0.302),
        "ü": (0.081, 0.007, 0.007, 0.081),
        "ö": (0.020, 0.001, 0.002, 0.020),
    },
    "Tuvan": {
        "а": (0.034, 0.407, 0.036, 0.439),
        "ы": (0.012, 0.245, 0.014, 0.264),
        "у": (0.009, 0.172, 0.013, 0.121),
        "о": (0.020, 0.125, 0.018, 0.088),
        "е": (0.419, 0.025, 0.420, 0.046),
        "и": (0.301, 0.020, 0.292, 0.029),
        "ү": (0.129, 0.006, 0.130, 0.013),
        "ө": (0.076, 0.000, 0.077, 0.000),
    },
}
