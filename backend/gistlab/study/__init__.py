"""Human evaluation: designing a study, storing its answers, scoring and exporting them."""
