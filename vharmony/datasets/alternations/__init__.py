"""The input of the alternation learners: pairs of underlying and surface forms, and segments' features."""
