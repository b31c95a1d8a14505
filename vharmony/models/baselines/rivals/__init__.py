"""The three learners with which Belth compares D2L. Each ranks the candidates for a surface form."""
