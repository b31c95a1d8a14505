"""The sentences that describe findings, shared by the terminal, the pages and the figures."""
