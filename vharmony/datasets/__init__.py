"""Conversion of sources to a Corpus: file formats, spellings, vowel features and samples."""
