"""The stored formats that SubsetLab reads back."""

PROJECT_SUFFIX = ".subsetlab"
