"""Mappings from letters to sounds: built-in, declared and discovered spellings."""
