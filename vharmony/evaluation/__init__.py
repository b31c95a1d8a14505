"""What a posterior means: the verdict, comparisons, studies and replications."""
