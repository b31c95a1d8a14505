"""Code shared by the alternation learners: segment inventory, discrepancies, interface and result."""
