"""What users pass, as columns: containers, variables, plans, codes and bins."""
