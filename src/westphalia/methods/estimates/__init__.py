"""What all fitted formulas share: the formula, its design matrix, the result, and the output for a paper."""
