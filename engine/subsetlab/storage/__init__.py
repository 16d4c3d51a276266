"""The stored formats that SubsetLab reads back."""
