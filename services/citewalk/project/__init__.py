"""A researcher's saved decisions, as a folder of plain files. It knows no corpus."""
